"""Why a part of the source is set aside, or holds its order. A hold's reason follows the quoted text."""

from orders.intake.accounting.contradictions import Topic

NO_CHARGE = "it states no charge"
ADDS_UP = "it adds up"
INSTALMENTS = "the instalments add up"
IN_THE_PRICES = "the discount is already in the prices"

DOES_NOT_ADD_UP = "is not what the lines add up to"
OTHER_INSTALMENTS = "is of payments that do not come to what the lines add up to"
ANOTHER_START = "is another start than the lines'"
ANOTHER_END = "is another end than the lines'"
ANOTHER_PRICE = "is another price than its line's"
ANOTHER_QUANTITY = Topic.COUNT.value
ANOTHER_COUNT = "is not the number of lines"
STILL_CHARGED = "is on a line that is still charged"
UNKNOWN_STATUS = "is not a status that is known to leave the order standing"
EVERY_MONTH = "asks each month or quarter for what the lines charge once"
NO_RESULT = "has a formula with no saved result; open the workbook and save it again"
SCALED = "is shown as another figure than is stored; give the cell a plain format"
DRAWN_OVER = "has a line or a shape drawn over it, which may strike it out; remove the shape or the row"
NOT_A_LINE = "could be a charge, and is not a line"
NOT_IN_THE_PRICES = Topic.DISCOUNT.value
SOME_LINES_ONLY = "marks only some of the lines as a version, and all are added up"
