"""Names that a reader of the claim would take for other names in it."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection

from truncverify.errors import InputError
from truncverify.reading.latex.symbols import LETTERS

# Cyrillic and Greek letters that are drawn like Latin ones.
_TWINS = dict(zip("аеорсухіАВЕКМНОРСТХοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxiABEKMHOPCTXoABEZHIKMNOPTYX", strict=True))
_IN_LATIN = str.maketrans(LETTERS | _TWINS)


def refuse_look_alikes(variables: Collection[str], defined: Collection[str]) -> None:
    """With ``α`` in the statement and ``alpha > 0`` assumed, α would silently range over all numbers."""
    names = {*variables, *defined}
    for name in sorted(name for name in names if not name.isascii()):
        twin = name.translate(_IN_LATIN)
        if twin != name and (twin in names or (twin in ("e", "E") and name in variables)):
            letter = unicodedata.name(next(character for character in name if not character.isascii()))
            raise InputError(f"'{name}' (with {letter}) and '{twin}' may be one name or two; spell them alike")
        if name in variables and len(name) > 1 and all(letter in names or letter == "π" for letter in name):
            raise InputError(f"'{name}' may be one name or a product; write {'*'.join(name)}")
