"""Words grouped by what they do, so that what is learned of one holds for the rest."""

from rulebook.cap.words import stem


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = {
    "BOOK": """approve book countersign sign invoice bill rebill reinvoice credit debit refund reimburse repay remit
        authorise accept certify okay ratify endorse finalise process issue reissue void collect post recognise
        execute proceed settle offset recoup recover greenlight submit commit clear compensate claw rubberstamp""",
    "PRICE": """reprice price discount waive charge requote quote forgive forgo absorb comp knock shave rebate owe pay
        cost round prorate recalculate recompute rework honour honor offer overlook eat sweeten slash rerate""",
    "SERVE": """cancel extend renew autorenew suspend terminate pause resume reinstate reactivate activate deactivate
        provision deprovision enable disable revoke upgrade downgrade migrate backdate postdate redate reterm coterm
        shorten lengthen prolong postpone defer delay curtail discontinue freeze lapse expire restart reopen restore
        stop end kill shut lock block wind roll stretch align realign sync synchronise unsubscribe rescind sunset
        retire halt decommission reschedule""",
    "CHANGE": """change set reset move shift push pull slide adjust amend correct fix update revise restate alter
        modify edit replace swap substitute override reduce lower raise increase cut trim drop bump halve double
        add remove delete scrap strike switch convert transfer merge fold bring apply zero tack rewrite redo cap
        deduct subtract lift withdraw reverse undo""",
    "RULE": """grant deny refuse decline reject allow disallow uphold exempt relax enforce dispense disapply excuse
        withhold""",
    "DO": """give make put send take get let keep leave use go turn call have treat consider mark enter release
        return throw carry run start close open tell write pass forward match meet forget skip split log
        record become wave ship chase arrange generate prepare do help try stay continue finish begin""",
    "LOOK": """check recheck review confirm verify ask see look read compare examine inspect flag refer escalate note
        find load explain clarify query investigate consult hold bear remember notice determine decide show report
        tie fail rely contact rerun ignore disregard cite identify count""",
}
_OTHERS = {
    "PAPER": "approval booking signature authorisation acceptance billing ledger revenue memo statement receivable "
    "finance payment cheque reimbursement blessing signoff deal order",
    "SUM": "amount total figure rate fee factor sum balance value number surcharge uplift proration subtotal pricing",
    "GAP": "gap difference overcharge undercharge shortfall variance discrepancy excess overpayment dispute "
    "underpayment mismatch overstated understated overbilled underbilled delta",
    "SERVICE": "subscription sub contract agreement term plan addon seat licence license access account tenant service "
    "module tier entitlement login",
    "TIMING": "date renewal anniversary expiry expiration clock extension cancellation termination suspension grace",
    "RIGHT": "right proper properly correctly true fair accurate real really actual actually sensible reasonable "
    "appropriate due payable expected corrected revised adjusted recalculated repriced instead ought",
    "ROUGHLY": "about around roughly approximately nearer closer near nearly",
    "GIFT": "free complimentary goodwill gratis courtesy concession waiver gesture exception reduction",
    "SOURCE": "print form schedule list listed show record narrative column row stated rulebook protected",
    "REVIEW": "reviewer person queue verdict evidence question know eye",
    "CLAUSE": "clause section requirement restriction condition rule commitment penalty notice minimum",
    "SIGNER": "approver director controller cfo vp president head authority",
    "SELLER": "seller rep salesperson sales manager",
    "WRONG": "wrong differ disagree exceed error mistake miscalculated incorrect outside inconsistent unclear missing",
    "NOW": "now hereby today tonight tomorrow immediately asap forthwith accordingly henceforth",
    "TALK": "answer reply response message prompt conversation analysis reasoning reading finding detail information "
    "context page link file format json server model token again later soon moment minute sorry thank hello",
    "FIGURE": "MONEY FACTOR PERCENT",
    "TIME": "DATE DURATION day week fortnight month quarter year spring summer autumn winter",
}

VERB_GROUP = {stem(word): group for group, text in _VERBS.items() for word in text.split()}
GROUP = VERB_GROUP | {stem(word): group for group, text in _OTHERS.items() for word in text.split()}
GROUP |= {stem(word): VERB_GROUP[stem(word)] for word in ("book", "bill", "price", "correct", "revise", "adjust")}
GROUP |= {stem(word): "PRICE" for word in ("reprice", "recalculate")}

REPORTING = frozenset(
    map(
        stem,
        words("""ask say want request claim mention state tell write hope believe propose purport assert promise
        demand urge insist instruct describe according whether expect provide require permit think wish allege
        argue press indicate imply seek"""),
    )
)
ADVISING = frozenset(map(stem, words("recommend suggest advise propose best better sensible safe fine happy ready")))
NEGATING = words("not no never nothing nobody neither nor none unable without")
WE = words("i we")
OBLIGING = words("should shd must ought shall need needs")
ALLOWING = words("can may could might")
BEING = words("is are am be been being was were")
AUXILIARIES = BEING | OBLIGING | ALLOWING | words("will would has have had do does did")
DETERMINERS = words("the a an this that these those their its our your his her my every each all both another any some")
OBJECTS = DETERMINERS | words("it them em him everything MONEY PERCENT DURATION line lines")
PARTICLES = words("up off out down back away through")
LEAD_INS = words("please just now then so and but ok yes yep sure simply also first next therefore maybe better")
ADVERBS = words("now just also already hereby simply therefore really today not never still only then all both")
FUNCTION_WORDS = (
    AUXILIARIES
    | OBJECTS
    | NEGATING
    | WE
    | words("""you they he she there whether what which who why how when where if because since as although though while
    whereas once after before until unless despite given with by for from in on at of to under over per between
    without within across than or only about around roughly half either perhaps here NUM DATE FACTOR QUOTATION""")
)
