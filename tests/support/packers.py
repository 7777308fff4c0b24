"""Archives of other kinds than the ordinary zip, from names and their texts."""

import io
import struct
import tarfile
import zlib

import inflate64
import py7zr


def as_tar(files, compression="gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def as_7z(files, password=None):
    with py7zr.SevenZipFile(packed := io.BytesIO(), "w", password=password) as archive:
        for name, text in files.items():
            archive.writestr(text, name)
    return packed.getvalue()


def as_rar(files):
    """RAR 5, without compression."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(fields):
        sized = number(len(fields)) + fields
        return struct.pack("<I", zlib.crc32(sized)) + sized

    packed = b"Rar!\x1a\x07\x01\x00" + block(b"\1\0\0")
    for name, text in files.items():
        content, path = text.encode(), name.encode()
        size, checksum = number(len(content)), struct.pack("<I", zlib.crc32(content))
        fields = b"\2\2" + size + b"\4" + size + b"\x20" + checksum + b"\0\0"
        packed += block(fields + number(len(path)) + path) + content
    return packed + block(b"\5\4\0")


def as_rar4(files):
    """Without compression, and with names in UTF-8."""

    def block(kind, flags, fields=b""):
        header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    packed = b"Rar!\x1a\x07\x00" + block(0x73, 0, bytes(6))
    for name, text in files.items():
        content, path = text.encode(), name.replace("/", "\\").encode()
        fields = struct.pack("<IIBI", len(content), len(content), 2, zlib.crc32(content))
        fields += struct.pack("<IBBHI", 0, 29, 0x30, len(path), 0x20)
        packed += block(0x74, 0x8200, fields + path) + content
    return packed + block(0x7B, 0x4000)


def as_deflate64(files, declared_size=None):
    body = listing = b""
    for name, text in files.items():
        content, path, deflater = text.encode(), name.encode(), inflate64.Deflater()
        packed = deflater.deflate(content) + deflater.flush()
        sizes = len(packed), declared_size or len(content), len(path), 0
        header = struct.pack("<5H3I2H", 21, 0x800, 9, 0, 33, zlib.crc32(content), *sizes)
        listing += b"PK\1\2\x15\0" + header + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + path
        body += b"PK\3\4" + header + path + packed
    end = struct.pack("<4H2IH", 0, 0, len(files), len(files), len(listing), len(body), 0)
    return body + listing + b"PK\5\6" + end
