"""Every limit on what is taken in. docs/files.md states them."""

from rulebook.engine import facts

MEGABYTE = 2**20

MAX_TEXT_BYTES = 20 * MEGABYTE
MAX_TABLE_BYTES = 200 * MEGABYTE
MAX_DOCUMENT_BYTES = 50 * MEGABYTE
MAX_UNPACKED = 300 * MEGABYTE
MAX_PART_UNPACKED = 30 * MEGABYTE  # of what is held in memory whole: a DOCX body, shared strings, a PDF's streams
MAX_ARCHIVE_MEMBERS = 2_000
MAX_PAGES = 200
MAX_PAGE_BYTES = 2 * MEGABYTE
MAX_PAGE_PIXELS = 50_000_000  # in all the pictures of one page; A4 at 600 dpi has 35 million
MAX_DRAWN_SIDE = 3_000  # pixels
MAX_SCANNED_PAGES = 20
MAX_PAGE_PHRASES = 3_000  # of a vendor's form
MAX_TEXT_ROWS = 500_000
MAX_TABLE_ROWS = 2_000_000
MAX_ODD_ROWS = 200_000  # of a table: those that are not lines
MAX_RECORD_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_ROW_LENGTH = 100_000
MAX_LINES_PER_ORDER = 5_000

MAX_WHOLE_DIGITS = 12
MAX_PLACES = facts.MAX_PLACES
MAX_LINE_NUMBER = 10**6
MAX_PRICE_PERIOD = facts.MAX_PRICE_PERIOD
MAX_IDENTIFIER = 100
MAX_NAME = 200
