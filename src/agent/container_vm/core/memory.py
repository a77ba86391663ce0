"""What `decide` remembers. store/memory_codec.py says which of it outlives the agent, and which a reboot."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar, get_args

from ..spec.errors import Failure
from ..spec.model import PROXY
from ..spec.release import Declaration, Service
from ..spec.rivals import Rivals
from .pod import Member, Pod
from .run import AT_REST, NOT_RUN, Backoff, Run

T = TypeVar("T")
Phase = Literal[
    "preparing", "rehearsing", "starting", "switching", "settling", "running", "settled", "draining", "retiring"
]
PHASES: tuple[Phase, ...] = get_args(Phase)


class Attempt(NamedTuple):
    """One try at putting a revision in service."""

    number: int = 0
    time: float = 0


class Failed(NamedTuple):
    """A revision that is not tried again until someone applies again."""

    key: str
    message: str
    logs: str
    # Whether it got as far as taking the place of what ran before, and whether that was there to go back to.
    swapped: bool
    has_fallback: bool


class Pursuit(NamedTuple):
    """All tries at the wanted revision for one apply."""

    edition: str
    request: str
    # When that apply stops waiting. None if none waits.
    deadline: float | None
    # Whether the next try starts from nothing, and so pulls and reads again what an earlier one has.
    is_fresh: bool = True
    # The last try, why it failed, and since when tries have been failing.
    attempt: Attempt = Attempt()
    failure: Failure | None = None
    failing_since: float = math.inf
    backoff: Backoff = Backoff()


class Crashes(NamedTuple):
    """Of a service of the good release."""

    number: int = 0
    last_time: float = 0
    last_message: str = ""
    last_logs: str = ""
    # When a container last crashed in a crash loop.
    loop_time: float = 0
    # A crash loop that begins before then shows that the release has never worked on this VM.
    probation_end: float = 0


class Order(NamedTuple):
    """A request to restart, stop or start a service, which is being carried out."""

    request: int
    verb: str
    # The container's, within its service.
    name: str
    # Until then it serves on, while a load balancer learns that the VM is not ready. Infinite once it has stopped.
    stops_at: float


class Launch(NamedTuple):
    """The run of a scheduled service that is under way."""

    container: str
    began: float
    epoch: str
    has_started: bool = False
    # Whether a later run was left out for it.
    is_overdue: bool = False
    # Why the agent has stopped it.
    cut: str = ""


class Timetable(NamedTuple):
    """Of a scheduled service. It goes by Unix time, which may jump, but for `gives_up_at` and `Launch.began`."""

    # `Schedule.key`, and until when its times have had their runs.
    schedule: str = ""
    done_until: float = 0
    run: Launch | None = None
    # When the last run began, and why it failed.
    last_time: float = 0
    failure: str = ""

    next_time: float = 0
    # The number of the request that waits for the end of a run.
    request: int | None = None
    # When a run that is due and cannot start counts as failed.
    gives_up_at: float | None = None


@dataclass
class Side:
    """One version of a service, and the runs of its containers."""

    service: Service
    # None until it has been prepared, and again whenever a part of it is lost.
    pod: Pod | None = None
    # By fingerprint, so that a job stays finished when its container is pruned.
    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.service.id

    @property
    def members(self) -> list[Member]:
        return self.pod.members if self.pod else []

    @property
    def main_run(self) -> Run:
        return AT_REST if self.service.schedule else self.runs.get(self.service.main.fingerprint, NOT_RUN)

    @property
    def has_done_its_job(self) -> bool:
        return not self.service.waits_for_exit or self.main_run.phase == "completed"

    def run(self, member: Member) -> Run:
        return AT_REST if member.container.is_scheduled else self.runs.get(member.container.fingerprint, NOT_RUN)

    def change(self, member: Member, **fields: object) -> None:
        self.runs[member.fingerprint] = self.run(member)._replace(**fields)  # type: ignore[arg-type]


@dataclass
class Serving(Side):
    """A service of the good release."""

    # Why it could not be prepared, and when that is tried again.
    failure: Failure | None = None
    backoff: Backoff = field(default_factory=Backoff)
    # Why it went out of service. This stands until it has settled again.
    outage: str = ""
    # Until then it counts as on its way back, and no failure is reported. 0 once it is back.
    back_by: float = math.inf
    # Whether it has at some time in this boot.
    has_settled: bool = False
    crashes: Crashes = field(default_factory=Crashes)
    # On request.
    is_stopped: bool = False
    order: Order | None = None

    @property
    def trouble(self) -> Failure | None:
        troubles = [self.runs.get(each.fingerprint, NOT_RUN).trouble for each in reversed(self.service.containers)]
        return self.failure or next(filter(None, troubles), None)

    @property
    def is_passing(self) -> bool:
        return bool(self.pod) and all(self.run(member).is_passing for member in self.members)

    @property
    def is_settled(self) -> bool:
        return self.is_passing and all(self.run(member).has_settled for member in self.members)


@dataclass
class Trial(Side):
    """A service that the candidate changes or adds."""

    phase: Phase = "preparing"
    # When it came to this phase.
    since: float = 0
    is_overlap: bool = False
    # Whether the old copy's service has been touched, and whether its data has been handed over.
    has_swapped: bool = False
    has_data: bool = False
    # The VM's ports on which the old copy answered.
    answered_ports: frozenset[int] = frozenset()
    # What it waits for.
    message: str = ""
    settles_at: float = 0
    # Only where there is nothing to go back to does a rollout go on without it.
    failure: Failure | None = None

    def has_reached(self, phase: Phase) -> bool:
        return PHASES.index(self.phase) >= PHASES.index(phase)

    @property
    def has_traffic(self) -> bool:
        return self.has_reached("switching")


@dataclass
class Rollout:
    """One try at putting a candidate in service."""

    declaration: Declaration
    # By id, each after those that it depends on.
    trials: dict[str, Trial]
    rivals: Rivals
    began: float = 0
    # Since when it has waited for nothing but the services that it leaves alone.
    since: float = 0
    # The good release's services that were not well when it began.
    unwell_before: frozenset[str] = frozenset()
    # The fingerprints of the good release's containers that are now the candidate's to stop or keep running.
    taken: frozenset[str] = frozenset()
    is_prepared: bool = False
    # Whether every trial has settled, and the other services are none the worse.
    has_held: bool = False
    # What the release as a whole waits for.
    message: str = ""

    @property
    def phase(self) -> Phase:
        """That of the service which is furthest behind."""
        phases = {trial.phase for trial in self.trials.values()} or {"retiring" if self.has_held else "preparing"}
        behind = next(each for each in PHASES if each in phases)
        return "starting" if behind == "preparing" and len(phases) > 1 else behind

    @property
    def has_swapped(self) -> bool:
        return any(trial.has_swapped for key, trial in self.trials.items() if key != PROXY)

    @property
    def doing(self) -> str:
        messages = [trial.message for trial in self.trials.values() if not trial.has_reached("settled")]
        awaited = self.message or " ".join(list(dict.fromkeys(filter(None, messages)))[:3])
        return "Waiting for the old containers' connections to end." if self.has_held else awaited


class Dropped(NamedTuple):
    """The candidate that is being rolled back."""

    declaration: Declaration
    # Its containers that have to stop before the good release's can start.
    rivals: Rivals


class Successors(NamedTuple):
    """A candidate's services that took over lasting data, and did not fail. The old image may be unable to read it."""

    declaration: Declaration
    ids: frozenset[str]


class Steering(NamedTuple):
    """The last `Steer`."""

    # The versions of the proxy and its sites that it was for.
    versions: object = None
    asked_at: float = -math.inf
    # Whether the proxy goes by them, and why the last try failed.
    is_taken: bool = False
    problem: str = ""


@dataclass
class Memory:
    # The last declaration that held. Change it by `set_good`.
    good: Declaration | None = None
    # Its services that have turned out to be jobs. A boot need not run one before a deploy that changes it.
    jobs: frozenset[str] = frozenset()
    # Those that were failing before its deploy, which left them alone. Until they are well, no apply fails for them.
    excused: frozenset[str] = frozenset()
    # Whether `Conclude` has been done for it.
    is_concluded: bool = True
    # The containers to go back to while there is no good release, such as konlet's.
    displaced: tuple[str, ...] = ()
    failed: Failed | None = None
    pursuit: Pursuit | None = None
    # See `task_key`. Oldest first.
    tasks_done: tuple[str, ...] = ()
    # Until that candidate is accepted, or the services before them have shown that they still work.
    successors: Successors | None = None
    # By a service's id.
    timetables: dict[str, Timetable] = field(default_factory=dict)

    # By id, in the good release's order.
    serving: dict[str, Serving] = field(default_factory=dict)
    rollout: Rollout | None = None
    dropped: Dropped | None = None
    # By a service's name or alias. See names.py.
    addresses: dict[str, str] = field(default_factory=dict)
    attempts: int = 0
    # The last try at bringing the good release up.
    attempt: Attempt = field(default_factory=Attempt)
    # Whether the good revision was the declared one at some time in this boot. If so, a later one came in place.
    was_up_to_date: bool = False
    # Changes with each apply that the agent can know of.
    applied: str = ""

    is_tidy: bool = False
    # Why the displaced containers could not be brought back, and when that is tried again.
    displaced_failure: Failure | None = None
    displaced_backoff: Backoff = field(default_factory=Backoff)
    # By service: since when containers that get no new connections have been finishing those that they have.
    draining_since: dict[str, float] = field(default_factory=dict)
    # By service: when a container was last started.
    last_starts: dict[str, float] = field(default_factory=dict)
    steering: Steering = field(default_factory=Steering)
    # After an action has failed, nothing of its kind is tried in its lane until then.
    resting: dict[tuple[str, str], float] = field(default_factory=dict)
    # For autohealing: since when the good release has been unwell, and since when the machine has been at fault.
    unwell_since: float = math.inf
    faulty_since: float = math.inf
    # From 1 to 3, and different on each VM, so that a group's members do not all ask for new VMs at once.
    patience_factor: float = 1

    def __post_init__(self) -> None:
        self.set_good(self.good)

    def set_good(self, good: Declaration | None) -> None:
        """A service that has the same containers as before carries on."""
        before, self.good, self.serving = self.serving, good, {}
        for key, service in good.services.items() if good else ():
            side = before.get(key)
            self.serving[key] = side if side and side.service.fingerprints == service.fingerprints else Serving(service)
            self.serving[key].service = service
        same = {key for key, side in self.serving.items() if side is before.get(key, side)}
        self.jobs, self.excused = self.jobs & same, self.excused & same

    @property
    def declared(self) -> dict[str, Serving]:
        """The user's services, which the proxy is not."""
        return {key: side for key, side in self.serving.items() if key != PROXY}

    @property
    def releases(self) -> list[Declaration]:
        """The good one and the candidate, as far as there are such."""
        return [each for each in (self.good, self.rollout and self.rollout.declaration) if each]

    @property
    def trials(self) -> dict[str, Trial]:
        return self.rollout.trials if self.rollout else {}

    @property
    def taken(self) -> frozenset[str]:
        return self.rollout.taken if self.rollout else frozenset()

    def sides_of(self, service: str) -> list[Side]:
        return [side for side in (self.serving.get(service), self.trials.get(service)) if side]

    def copy(self) -> Memory:
        """One that can be changed without changing this."""
        copy = _shallow(self)
        copy.serving, copy.rollout = _with_own_runs(self.serving), self.rollout and _shallow(self.rollout)
        if copy.rollout:
            copy.rollout.trials = _with_own_runs(copy.rollout.trials)
        copy.draining_since, copy.last_starts = dict(self.draining_since), dict(self.last_starts)
        copy.resting, copy.timetables = dict(self.resting), dict(self.timetables)
        return copy


def _shallow(original: T) -> T:
    copy = object.__new__(type(original))
    copy.__dict__.update(original.__dict__)
    return copy


S = TypeVar("S", bound=Side)


def _with_own_runs(sides: dict[str, S]) -> dict[str, S]:
    copies = {key: _shallow(side) for key, side in sides.items()}
    for copy in copies.values():
        copy.runs = dict(copy.runs)
    return copies
