import pytest


@pytest.mark.parametrize("currency, is_refused", [("euro", True), ("EUX", True), ("eur", False)])
def test_a_currency_that_is_no_iso_code_is_refused_by_name(coterm, currency, is_refused):
    run = coterm("list_tokens", COTERM_SALESFORCE_CURRENCY=currency)
    refusal = f'COTERM_SALESFORCE_CURRENCY must be an ISO 4217 code, such as USD, not "{currency}".\n'
    assert (run.returncode, run.stderr) == ((1, refusal) if is_refused else (0, ""))
