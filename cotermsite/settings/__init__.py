"""Each module holds one topic's settings; docs/commands.md leads to those that an operator can change."""

from cotermsite.settings.base import *  # noqa: F403
from cotermsite.settings.connections import *  # noqa: F403
from cotermsite.settings.deployment import *  # noqa: F403
from cotermsite.settings.evaluations import *  # noqa: F403
from cotermsite.settings.model import *  # noqa: F403
from cotermsite.settings.readers import *  # noqa: F403
from cotermsite.settings.sign_in import *  # noqa: F403
from cotermsite.settings.single_sign_on import *  # noqa: F403
from cotermsite.settings.workers import *  # noqa: F403
