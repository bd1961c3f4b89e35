"""The five tables that are pulled, with the columns of their exports."""

from dataclasses import dataclass

from orders.models import SyncedGroup
from rulebook.engine.identifiers import number_key

# The object that each relationship leads to.
PARENTS = {
    "Account": "Account",
    "Pricebook2": "Pricebook2",
    "Product2": "Product2",
    "SBQQ__Account__r": "Account",
    "SBQQ__Contract__r": "Contract",
    "SBQQ__DiscountSchedule__r": "SBQQ__DiscountSchedule__c",
    "SBQQ__MasterContract__r": "Contract",
    "SBQQ__Product__r": "Product2",
    "SBQQ__Quote__r": "SBQQ__Quote__c",
    "SBQQ__SalesRep__r": "User",
    "SBQQ__Schedule__r": "SBQQ__DiscountSchedule__c",
}
CURRENCY = "CurrencyIsoCode"  # only in an org that has several
SELLER_EMAIL = "SBQQ__Quote__r.SBQQ__SalesRep__r.Email"


@dataclass(frozen=True)
class Feed:
    """Rows that share a `key` are a group, which is always pulled whole. In a column, `a|b` takes b if a is hidden."""

    name: str
    sobject: str
    key: str
    label: str  # the column that gives our name for a group
    follows: tuple[str, ...]  # the parents whose changes change a row, though they do not move its own timestamp
    required: tuple[str, ...]
    optional: tuple[str, ...]
    conditions: tuple[str, ...] = ()
    may_be_hidden: bool = False
    is_numbered: bool = False  # its names are order or agreement numbers, which match in any spelling

    @property
    def stamps(self) -> list[str]:
        return ["SystemModstamp", *(f"{parent}.SystemModstamp" for parent in self.follows)]

    def compared(self, name: str) -> str:
        return number_key(name) if self.is_numbered else name

    def query(self, columns: list[str], *conditions: str) -> str:
        where = " AND ".join((f"{self.key} != null", "IsDeleted != true", *self.conditions, *conditions))
        return f"SELECT {', '.join(dict.fromkeys(columns))} FROM {self.sobject} WHERE {where}"


def _cpq(names: str, of: str = "") -> tuple[str, ...]:
    return tuple(f"{of}{'.' * bool(of)}SBQQ__{name}__c" for name in names.split())


TIERS = Feed(
    name="discount tiers",
    sobject="SBQQ__DiscountTier__c",
    key="SBQQ__Schedule__c",
    label="SBQQ__Schedule__r.Name",
    follows=("SBQQ__Schedule__r",),
    required=_cpq("LowerBound Discount"),
    optional=(*_cpq("UpperBound"), *_cpq("Type DiscountUnit", "SBQQ__Schedule__r")),
    may_be_hidden=True,
)
PRICE_BOOKS = Feed(
    name="price books",
    sobject="PricebookEntry",
    key="Pricebook2Id",
    label="Pricebook2.Name",
    follows=("Pricebook2", "Product2"),
    required=("Product2.ProductCode", "UnitPrice"),
    optional=(
        *("Product2.Name", "Product2.Description", CURRENCY, "IsActive", "Pricebook2.IsActive"),
        *("Product2.SBQQ__DiscountSchedule__r.Name", "Product2.SBQQ__SubscriptionType__c"),
        *_cpq("SubscriptionPricing SubscriptionTerm SubscriptionPercent ChargeType PricingMethod", "Product2"),
    ),
    conditions=("Product2.ProductCode != null",),
)
CONTRACTED_PRICES = Feed(
    name="contracted prices",
    sobject="SBQQ__ContractedPrice__c",
    key="SBQQ__Account__c",
    label="SBQQ__Account__r.Name",
    follows=("SBQQ__Account__r", "SBQQ__Product__r"),
    required=("SBQQ__Product__r.ProductCode",),
    optional=(*_cpq("Price Discount EffectiveDate ExpirationDate"), "SBQQ__DiscountSchedule__r.Name", CURRENCY),
    may_be_hidden=True,
)
SUBSCRIPTIONS = Feed(
    name="subscriptions",
    sobject="SBQQ__Subscription__c",
    key="SBQQ__Contract__c",
    label="SBQQ__Contract__r.ContractNumber",
    is_numbered=True,
    follows=("SBQQ__Contract__r", "SBQQ__Contract__r.Account", "SBQQ__Product__r"),
    required=(
        *("SBQQ__Contract__r.StartDate", "SBQQ__Contract__r.EndDate", "SBQQ__Product__r.ProductCode"),
        *_cpq("Quantity StartDate EndDate"),
    ),
    optional=(
        *("SBQQ__Contract__r.Account.Name", "SBQQ__Contract__r.Pricebook2.Name", "Name", CURRENCY),
        *_cpq("Evergreen", "SBQQ__Contract__r"),
        *_cpq("SubscriptionTerm", "SBQQ__Product__r"),
        *_cpq("SegmentStartDate SegmentEndDate SegmentQuantity TerminatedDate"),
        *_cpq("Bundled ProrateMultiplier Discount PartnerDiscount NetPrice"),
    ),
)
# A contract's own fields, such as Evergreen, come with its subscriptions. A copy on the quote would go stale.
QUOTES = Feed(
    name=SyncedGroup.QUOTES,
    sobject="SBQQ__QuoteLine__c",
    key="SBQQ__Quote__c",
    label="SBQQ__Quote__r.Name",
    is_numbered=True,
    follows=("SBQQ__Quote__r",),
    required=(
        *("SBQQ__Quote__r.SBQQ__MasterContract__r.ContractNumber", "SBQQ__Quote__r.CreatedDate"),
        "SBQQ__ProductCode__c|SBQQ__Product__r.ProductCode",
        "SBQQ__EffectiveQuantity__c|SBQQ__PriorQuantity__c",
        "SBQQ__EffectiveStartDate__c|SBQQ__StartDate__c|SBQQ__Quote__r.SBQQ__StartDate__c",
        "SBQQ__EffectiveEndDate__c|SBQQ__EndDate__c|SBQQ__Quote__r.SBQQ__EndDate__c",
        *_cpq("NetPrice NetTotal"),
    ),
    optional=(
        *("SBQQ__Quote__r.SBQQ__Account__r.Name", "SBQQ__Quote__r.SBQQ__SalesRep__r.Name", SELLER_EMAIL, CURRENCY),
        *_cpq("Type Status NetAmount Notes", "SBQQ__Quote__r"),
        *_cpq("Number ProductName Description Existing UpgradedSubscription Bundled Optional PriorQuantity Quantity"),
        *_cpq("SegmentLabel DefaultSubscriptionTerm ProrateMultiplier UnproratedNetPrice"),
        *_cpq("SubscriptionPricing SubscriptionType ChargeType PricingMethod DiscountScheduleType"),
    ),
    conditions=("SBQQ__Quote__r.SBQQ__MasterContract__c != null", "SBQQ__Quote__r.IsDeleted != true"),
)
RECORD_FEEDS = (TIERS, PRICE_BOOKS, CONTRACTED_PRICES, SUBSCRIPTIONS)
FEEDS = (*RECORD_FEEDS, QUOTES)
