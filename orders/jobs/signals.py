from django.dispatch import Signal

# Sent before each sweep looks for due jobs: by the scheduler, by `serve` without a broker, and by `run_jobs`.
# It is the clock for apps that `orders.jobs` cannot import. A receiver's error is logged, and stops nothing.
sweeping = Signal()
