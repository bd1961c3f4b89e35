"""Every action that the trail records: its stored name, its label, and its wording from the event's data.

A stored name never changes. To add an action, add a row here and pass its constant to `chain.record`.
"""

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

Data = Mapping[str, Any]


class Action(NamedTuple):
    label: str
    wording: Callable[[Data], str] | None


ACTIONS: dict[str, Action] = {}

CHECK_CAUSES = {
    "import": "on import",
    "correction": "after a correction",
    "recheck": "again on request",
    "record-change": "after the vendor's records changed",
    "model-reply": "with the model's reading",
}


def worded(name: str, data: Data) -> str:
    """What an event did, in plain words. An action that is not in the table shows as its stored name."""
    label, wording = ACTIONS.get(name, Action(name, None))
    return wording(data) if wording else label


def actor_name(actor: str) -> str:
    return actor.replace("command:", "a command run by ", 1)


def _action(name: str, label: str, wording: Callable[[Data], str] | None = None) -> str:
    ACTIONS[name] = Action(label, wording)
    return name


def _imported(data: Data) -> str:
    again = ", making earlier content current again" if data.get("arrival") else ""
    return f"Revision {data['revision']} received in {PurePath(data['source']).name}{again}"


def _source_added(data: Data) -> str:
    what = "Other content under this number" if data["arrival"] == "clashing" else "A second source"
    return f"{what} received in {PurePath(data['source']).name}"


def _checked(data: Data) -> str:
    return f"Revision {data['revision']} checked {CHECK_CAUSES.get(data['cause'], 'again')}"


def _corrected(data: Data) -> str:
    points = (("kind", data["kind"]), ("effective start", data["effective_start"]))
    return f"Line {data['line']} corrected: " + ", ".join(f"{name} {value}" for name, value in points if value)


def _signed(data: Data) -> str:
    how = "Signed off in bulk" if data["in_bulk"] else "Signed off"
    return f"{how}, {'agreeing' if data['agrees'] else 'disagreeing'} with {data['result']}"


def _closed(data: Data) -> str:
    if conclusion := data.get("conclusion"):
        return f"Closed as checked by hand, and found {conclusion}"
    return 'Closed as "cannot be checked"'


def _undelivered(data: Data) -> str:
    return f"The seller's note was not delivered: the mail server refused it for {data['to']}"


def _marked(data: Data) -> str:
    return f"Marked: {data['detail']}" if data["detail"] else "The mark was lifted"


def _assigned(data: Data) -> str:
    return f"Assigned to {data['assignee']}" if data["assignee"] else "Unassigned"


def _records_changed(data: Data) -> str:
    return f"{len(data['changes']):,} of the vendor's records added or changed"


def _held(data: Data) -> str:
    return data.get("role") or f"the permission {data['permission']}"


ORDER_IMPORTED = _action("order.imported", "Order received", _imported)
ORDER_SOURCE_ADDED = _action("order.source_added", "Another source received", _source_added)
LAYOUT_TAUGHT = _action("layout.taught", "Form layout taught by a mapping file")
ORDER_CHECKED = _action("order.checked", "Order checked", _checked)
ORDER_CORRECTED = _action("order.corrected", "Reading corrected", _corrected)
ORDER_SIGNED = _action("order.signed", "Signed off", _signed)
ORDER_CLOSED = _action("order.closed", "Held order closed", _closed)
ORDER_RETURNED = _action("order.returned", "Returned to the seller")
NOTE_UNDELIVERED = _action("order.note_undelivered", "The seller's note was not delivered", _undelivered)
ORDER_CONTESTED = _action("order.contested", "The seller contested the finding")
ORDER_RESOLVED = _action("order.resolved", "The dispute was resolved")
ORDER_MARKED = _action("order.marked", "Order marked", _marked)
ORDER_COMMENTED = _action("order.commented", "Comment")
ORDER_ASSIGNED = _action("order.assigned", "Order assigned", _assigned)

RECORDS_CHANGED = _action("records.changed", "Records changed", _records_changed)
STATE_REBUILT = _action("state.rebuilt", "The order list was rebuilt")
PACK_EXPORTED = _action("pack.exported", "Auditor's pack exported")

USER_SIGNED_IN = _action("user.signed_in", "Signed in")
USER_SIGNED_OUT = _action("user.signed_out", "Signed out")
USER_SIGN_IN_FAILED = _action("user.sign_in_failed", "A sign-in failed")
USER_UNLOCKED = _action("user.unlocked", "Lock-out lifted")
USER_CREATED = _action("user.created", "User added")
USER_CHANGED = _action("user.changed", "User changed", lambda data: f"User changed: {', '.join(data['after'])}")
USER_PASSWORD_CHANGED = _action("user.password_changed", "Password changed")
USER_DELETED = _action("user.deleted", "User deleted")
ROLE_GRANTED = _action("role.granted", "Access granted", lambda data: f"Granted {_held(data)}")
ROLE_REVOKED = _action("role.revoked", "Access revoked", lambda data: f"Revoked {_held(data)}")
ROLE_RENAMED = _action("role.renamed", "Group renamed", lambda data: f"Group renamed to {data['after']}")
ROLE_DELETED = _action("role.deleted", "Group deleted")
TOKEN_CREATED = _action("token.created", "API token added", lambda data: f"API token added, as {data['role']}")
TOKEN_REVOKED = _action("token.revoked", "API token revoked")

SYNC_FAILED = _action("sync.failed", "A sync failed", lambda data: f"A sync failed. {data['problem']}")
SYNC_RECOVERED = _action("sync.recovered", "The sync works again")
QUOTE_GONE = _action("order.quote_gone", "Its quote was deleted or renumbered, or no longer amends a contract")

GUARDRAIL_BREACHED = _action("guardrail.breached", "A guardrail was breached", lambda data: data["sentence"])
GUARDRAIL_CLEARED = _action("guardrail.cleared", "A guardrail is no longer breached", lambda data: data["sentence"])
MODEL_EVALUATED = _action("model.evaluated", "Model evaluated")
RUN_STARTED = _action("evaluation.started", "Evaluation started")
RUN_SCORED = _action("evaluation.scored", "Evaluation scored")
RUN_FINISHED = _action("evaluation.finished", "Evaluation finished")
LABELS_EXPORTED = _action("labels.exported", "Labels exported")
EXEMPLAR_PROMOTED = _action("exemplar.promoted", "Correction promoted to an exemplar")
RECOGNIZER_PROPOSED = _action("recognizer.proposed", "Recognizer proposed")
RECOGNIZER_RATIFIED = _action("recognizer.ratified", "Recognizer ratified")
RECOGNIZER_REJECTED = _action("recognizer.rejected", "Recognizer rejected")
RECOGNIZER_WITHDRAWN = _action("recognizer.withdrawn", "Recognizer withdrawn")
RECOGNIZER_REPLACED = _action("recognizer.replaced", "Recognizer replaced")
