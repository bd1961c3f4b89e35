"""Text from a rich-text field, as a person sees it."""

import html
import re
from functools import lru_cache

from orders.intake.values.text import tidy

_HIDDEN = re.compile(r"<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)", re.IGNORECASE)
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|ul|ol|tr|td|th|table|tbody|h[1-6]|hr|blockquote)(?:\s[^<>]*)?/?>", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|strike|sub|sup|img|html|body|code)(?:\s[^<>]*)?/?>", re.I
)
_STRUCK_OUT = re.compile(r"<(s|strike|del)>[^<>]*</\1>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{2,8};")
_NEXT_SENTENCE = re.compile(r"(?<=[\w)%€])\s*\0[\s\0]*(?=[A-Z])")


@lru_cache(maxsize=512)
def without_html(text: str) -> str:
    text = _STRUCK_OUT.sub("", _HIDDEN.sub("", text))
    return tidy(html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))))


def without_tags(text: str) -> str:
    """For a field that may be plain text after all, so no word is dropped. A paragraph ends its sentence."""
    if "<" not in text and "&" not in text:
        return text
    bare = _NEXT_SENTENCE.sub("; ", _INLINE_TAG.sub("", _BLOCK_TAG.sub("\0", text))).replace("\0", " ")
    bare = _ENTITY.sub(lambda found: html.unescape(found[0]), bare)
    return text if bare == text else tidy(bare)
