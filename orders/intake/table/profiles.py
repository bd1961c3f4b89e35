PROFILE_NAMES = ("canonical", "salesforce-cpq", "zuora")


def parse_mapping(text: str) -> dict[str, str]:
    return {}
