"""How the sentences start that a scaffold writes into a statement. None says what to do."""

from enum import StrEnum


class StockPhrase(StrEnum):
    SAMPLE = "An input may look like this:"
    RAISES = "It can raise"
    ATTRIBUTES = "Attributes:"
    WITH_INPUT = "With this input:"
    THEN_PRINTS = "it prints:"
    PRINTS = "It prints:"
    TEXT_OF_OBJECT = "The last line gives this text:"
