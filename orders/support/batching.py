"""How much work goes in one transaction."""

ORDERS_PER_BATCH = 500
LINES_PER_BATCH = 5000
