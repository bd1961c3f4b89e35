"""Symbol fonts keep their signs in Unicode's private area, where a minus is not a hyphen's code."""

import re

from orders.intake.errors import Unreadable, quoted

UNKNOWN = "\ufffd"
_PRIVATE = 0xF000
_SYMBOL = {code: chr(code) for code in b" !#%&()+,-./0123456789:;<=>?[]_{|}"}
_SYMBOL |= {0xA0: "€", 0xB1: "±", 0xB4: "×", 0xB7: "•", 0xB8: "÷", 0xBE: "—", 0xAE: "→"}
TICKS = ("☒", "☑", "✓", "✔")
_WINGDINGS = dict.fromkeys(b"x\xfd\xfe", "☒") | dict.fromkeys(b"opqr\xa8", "☐") | {0xFC: "✓"}
_SIGN = "[\ue000-\uf8ff]"
_BESIDE_A_FIGURE = re.compile(rf"{_SIGN} ?[$€£¥]?\d[\d.,]*(?![\d.,]* [^\W\d])|\d{_SIGN}")


def from_symbol_font(text: str, font: str) -> str:
    """Of other such fonts' pictures, only ticks and boxes are known. The rest are left as they are."""
    name = font.lower()
    signs = _SYMBOL if "symbol" in name else _WINGDINGS if re.search(r"wingdings(?! ?[23])", name) else None
    return "".join(signs.get(ord(each) - _PRIVATE, each) for each in text) if signs else text


def refuse_unknown_signs(text: str) -> None:
    if not text.isascii() and (found := _BESIDE_A_FIGURE.search(text)):
        raise Unreadable(f"a sign from a symbol font stands beside {quoted(found[0])}; type it in an ordinary font")
