"""A working folder that lies in memory, so that files work while the sandbox's walls stay shut.

`open` and the functions of `os` that `pathlib` rests on are replaced. For a path outside that
folder they are the real ones. Code that opens files from C, such as `sqlite3`, does not see it.
"""

import builtins
import contextlib
import errno
import io
import linecache
import os
import pathlib
import posixpath
import stat
import sys
import tokenize
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

from grader.sandbox.inside.console import Console

FOLDER = "/exercise"
_STANDARD_STREAMS = {0: 0, 1: 1, 2: 2, "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_REPLACED = (
    "stat",
    "lstat",
    "listdir",
    "scandir",
    "mkdir",
    "rmdir",
    "access",
    "remove",
    "unlink",
    "rename",
    "replace",
)
_WITHOUT_EFFECT = ("chmod", "utime")


def _error(number: int, path: Any) -> OSError:
    return OSError(number, os.strerror(number), os.fspath(path))


class Disk:
    """Names are relative to `FOLDER`, which itself is "."."""

    def __init__(self) -> None:
        self.console: Console | None = None
        self.private = frozenset[str]()  # names that `news` and `adopt` pass over
        self._data: Mapping[str, bytes] | None = None
        self._is_installed = self._is_active = self._is_touched = False
        self._has_only_data = False  # as of the last start
        self._files: dict[str, bytes | bytearray] = {}
        self._folders = {"."}
        self._folders_as_told: set[str] = set()
        self._as_last_seen: Mapping[str, bytes] = {}
        self._writers: weakref.WeakSet[Any] = weakref.WeakSet()

    def provide(self, data: Mapping[str, bytes] | None) -> None:
        """The exercise's own files. With None, the folder is there only while a script plays."""
        self._data, self._has_only_data = data, False
        if data is not None:
            self.start({})

    def start(self, files: Mapping[str, str | bytes]) -> None:
        """Leaves only the exercise's files and these."""
        self._is_active = True
        if self._has_only_data and not self._is_touched and not files:
            return
        if not self._is_installed:
            self._install()
        own = {name: _as_bytes(content) for name, content in files.items()}
        self._as_last_seen = {**(self._data or {}), **own}
        linecache.clearcache()
        self._files, self._folders = dict(self._as_last_seen), {"."}
        for name in self._files:
            self._folders.update(
                map(str, pathlib.PurePosixPath(name).parents) if "/" in name else ()
            )
        self._has_only_data, self._is_touched = not files, False

    def stop(self) -> None:
        self.console, self._is_active = None, False
        if self._data is not None:
            self.start({})

    def changes(self) -> dict[str, str | bytes | None] | None:
        """Each file that differs from the last time. What is still open is flushed, as at exit."""
        if not self._is_touched:
            return None
        for writer in list(self._writers):
            with contextlib.suppress(ValueError):  # it is closed
                writer.flush()
        before, now = self._as_last_seen, {name: bytes(data) for name, data in self._files.items()}
        self._as_last_seen = now
        names = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
        return {name: _as_text(now[name]) if name in now else None for name in names} or None

    def clear(self) -> None:
        """Leaves only the exercise's files, as a change that `news` tells of."""
        seen = self._as_last_seen
        self.start({})
        self._as_last_seen, self._is_touched = seen, True

    def news(self) -> tuple[tuple[Any, ...], tuple[str, ...]] | None:
        """For another child to `adopt`, so that the two have one folder."""
        changes, folders = self.changes(), self._folders
        if not self._is_touched or not (changes or folders != self._folders_as_told):
            return None
        self._folders_as_told = set(folders)
        told = (change for change in (changes or {}).items() if change[0] not in self.private)
        return tuple(told), tuple(folders)

    def adopt(self, changes: Iterable[tuple[Any, Any]], folders: Iterable[Any]) -> None:
        """Raises `TypeError` or `ValueError` for what `news` cannot have given."""
        seen = dict(self._as_last_seen)
        for name, content in changes:
            if type(name) is not str or type(content) not in (str, bytes, type(None)):
                raise TypeError("no file")
            if name in self.private:
                continue
            if content is None:
                self._files.pop(name, None)
                seen.pop(name, None)
            elif isinstance(still_open := self._files.get(name), bytearray):
                still_open[:] = seen[name] = _as_bytes(content)
            else:
                self._files[name] = seen[name] = _as_bytes(content)
        self._folders = {".", *(folder for folder in folders if type(folder) is str)}
        self._as_last_seen, self._folders_as_told = seen, set(self._folders)
        self._has_only_data = False

    def _name(self, path: Any) -> str | None:
        """None for a path that is not ours."""
        if not self._is_active or not isinstance(path, str | bytes | os.PathLike) or path == "":
            return None
        whole = posixpath.normpath(posixpath.join(FOLDER, os.fsdecode(path)))
        if whole == FOLDER:
            return "."
        return whole.removeprefix(f"{FOLDER}/") if whole.startswith(f"{FOLDER}/") else None

    def _install(self) -> None:
        self._is_installed = True
        opener = self._or_real(self._open, io.open, takes_streams=True)
        for module in (builtins, sys.modules["builtins"], io):
            vars(module)["open"] = opener
        # These were imported before now, and have kept the real one.
        for module in (tokenize, sys.modules.get("bz2", tokenize)):
            vars(module)["_builtin_open"] = opener
        # Code looks for its own folder there. Imports must not, as they would ask the real disk.
        sys.path.insert(0, FOLDER)
        sys.path_importer_cache[FOLDER] = None
        if hasattr(os, "listxattr"):  # for `shutil.copy2`
            vars(os)["listxattr"] = self._or_real(lambda *_, **__: [], os.listxattr)
        for name in (*_REPLACED, *_WITHOUT_EFFECT):
            own = self._stat if name in _WITHOUT_EFFECT else getattr(self, f"_{name}")
            setattr(os, name, self._or_real(own, getattr(os, name)))
        getcwd, chdir, read, write, leave = os.getcwd, os.chdir, os.read, os.write, os._exit
        vars(os).update(
            _exit=lambda code: sys.exit(code) if self.console else leave(code),
            getcwd=lambda: FOLDER if self._is_active else getcwd(),
            chdir=lambda path: None if self._name(path) == "." else chdir(path),
            read=lambda fd, most: self._keys(most) if fd == 0 else read(fd, most),
            write=lambda fd, data: sys.stdout.buffer.write(data) if fd == 1 else write(fd, data),
        )
        setattr(pathlib.Path, "touch", lambda path, *_, **__: path.open("a").close())  # noqa: B010

    def _keys(self, most: int) -> bytes:
        return self.console.keyboard.rest(most) if self.console else b""

    def _or_real(
        self, own: Callable[..., Any], real: Callable[..., Any], takes_streams: bool = False
    ) -> Callable[..., Any]:
        def either(*arguments: Any, **keywords: Any) -> Any:
            for keyword in ("file", "path", "src"):
                if keyword in keywords:
                    arguments = (keywords.pop(keyword), *arguments)
            path, *others = arguments or (".",)
            if takes_streams and self.console and path in _STANDARD_STREAMS:
                mode = others[0] if others else keywords.get("mode", "r")
                return _stream(self.console, _STANDARD_STREAMS[path], "b" in mode)
            if (name := self._name(path)) is None:
                return real(*arguments, **keywords)
            return own(name, path, *others, **keywords)

        return either

    def _open(
        self,
        name: str,
        path: Any,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> Any:
        kinds = set(mode) & set("rwxa")
        if len(kinds) != 1 or set(mode) - set("rwxabt+") or len(set(mode)) < len(mode):
            raise ValueError(f"invalid mode: {mode!r}")
        if "b" in mode and encoding:
            raise ValueError("binary mode doesn't take an encoding argument")
        if name in self._folders:
            raise _error(errno.EISDIR, path)
        if "x" in mode and name in self._files:
            raise _error(errno.EEXIST, path)
        if name not in self._files and ("r" in mode or not self._has_folder_for(name)):
            raise _error(errno.ENOENT, path)
        writes = "r" not in mode or "+" in mode
        if writes:
            self._is_touched, content = True, self._files.get(name, b"")
            self._files[name] = content if isinstance(content, bytearray) else bytearray(content)
        raw = _RawFile(self._files[name], os.fspath(path), mode)
        file: Any = io.BufferedReader(raw) if not writes else _writer(raw, mode)
        if "b" not in mode:
            # `fileinput` asks for the locale's, which is ASCII here but not for a student.
            encoding = None if encoding == "locale" else encoding
            file = io.TextIOWrapper(file, encoding, errors, newline)
            file.mode = mode
        if writes:
            self._writers.add(file)
        return file

    def _has_folder_for(self, name: str) -> bool:
        return (posixpath.dirname(name) or ".") in self._folders

    def _stat(self, name: str, path: Any, *_: object, **__: object) -> os.stat_result:
        if name not in self._files and name not in self._folders:
            raise _error(errno.ENOENT, path)
        mode = stat.S_IFREG | 0o644 if name in self._files else stat.S_IFDIR | 0o755
        size = len(self._files.get(name, b""))
        return os.stat_result((mode, abs(hash(name)), 0, 1, 0, 0, size, 0, 0, 0))

    def _listdir(self, name: str, path: Any) -> list[str]:
        if name not in self._folders:
            raise _error(errno.ENOTDIR if name in self._files else errno.ENOENT, path)
        everything = (posixpath.split(each) for each in {*self._files, *self._folders} - {"."})
        return sorted(last for folder, last in everything if (folder or ".") == name)

    def _scandir(self, name: str, path: Any) -> "_Entries":
        return _Entries(_Entry(path, each) for each in self._listdir(name, path))

    def _mkdir(self, name: str, path: Any, *_: object, **__: object) -> None:
        if name in self._files or name in self._folders:
            raise _error(errno.EEXIST, path)
        if not self._has_folder_for(name):
            raise _error(errno.ENOENT, path)
        self._folders.add(name)
        self._is_touched = True

    def _remove(self, name: str, path: Any) -> None:
        if self._files.pop(name, None) is None:
            raise _error(errno.EISDIR if name in self._folders else errno.ENOENT, path)
        self._is_touched = True

    def _rename(self, name: str, path: Any, dst: Any) -> None:
        new_name = self._name(dst)
        if name not in self._files or new_name is None or not self._has_folder_for(new_name):
            raise _error(errno.ENOENT, path)
        self._files[new_name], self._is_touched = self._files.pop(name), True

    def _rmdir(self, name: str, path: Any) -> None:
        if self._listdir(name, path) or name == ".":
            raise _error(errno.ENOTEMPTY, path)
        self._folders.remove(name)
        self._is_touched = True

    def _access(self, name: str, *_: object) -> bool:
        return name in self._files or name in self._folders

    _lstat, _unlink, _replace = _stat, _remove, _rename


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _as_text(content: bytes) -> str | bytes:
    with contextlib.suppress(UnicodeDecodeError):
        return content if b"\0" in content else content.decode()
    return content


def _stream(console: Console, number: int, is_binary: bool) -> Any:
    if number == 0:
        return console.open_input(is_binary)
    output = (sys.__stdout__ if number == 1 else sys.__stderr__).buffer  # type: ignore[union-attr]
    return output if is_binary else io.TextIOWrapper(output, "utf-8", write_through=True)


def _writer(raw: "_RawFile", mode: str) -> Any:
    return io.BufferedRandom(raw) if "+" in mode else io.BufferedWriter(raw)


class _RawFile(io.RawIOBase):
    def __init__(self, content: Any, name: str, mode: str) -> None:
        self._content, self.name, self.mode = content, name, mode
        if "w" in mode:
            content.clear()
        self._position = len(content) if "a" in mode else 0

    def readable(self) -> bool:
        return "r" in self.mode or "+" in self.mode

    def writable(self) -> bool:
        return "r" not in self.mode or "+" in self.mode

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = (0, self._position, len(self._content))[whence] + offset
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        part = self._content[self._position : self._position + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def write(self, data: Any) -> int:
        start = len(self._content) if "a" in self.mode else self._position
        self._content.extend(bytes(max(0, start - len(self._content))))
        self._position = start + len(data)
        self._content[start : self._position] = data
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        del self._content[self._position if size is None else size :]
        return len(self._content)


class _Entry:
    """As much of `os.DirEntry` as `glob` and `os.walk` use."""

    def __init__(self, folder: Any, name: str) -> None:
        self.name, self.path = name, posixpath.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, **_: object) -> bool:
        return posixpath.isdir(self.path)

    def is_file(self, **_: object) -> bool:
        return posixpath.isfile(self.path)

    def stat(self, **_: object) -> os.stat_result:
        return pathlib.Path(self.path).stat()

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class _Entries:
    def __init__(self, entries: Iterator[_Entry]) -> None:
        self._entries = entries

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None


DISK = Disk()  # a child has one folder, as it has one `open`
