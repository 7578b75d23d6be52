"""Plants weeks in which a team's leave comes near its limit. The team must share one site and have no rest days."""

from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import working_days
from workfloor.shared_state.schema import Row


def coming_weeks(scene: Scene, person: Row) -> list[list[str]]:
    """The working days of each of five weeks that are beyond the notice period."""
    soonest = scene.in_days(scene.policy.leave_notice_days + 3)
    mondays = [clock.shift_day(soonest, 7 * week - clock.parse(soonest).weekday()) for week in range(1, 6)]
    return [working_days(scene.state, person["id"], monday, clock.shift_day(monday, 4)) for monday in mondays]


def pending_leave(scene: Scene, person: Row, days: list[str], created_at: str = "") -> Row:
    created_at = created_at or scene.build.ago(days=(1, 9))
    return scene.build.leave(person, "annual", days[0], len(days), "pending", created_at=created_at)


def _away(scene: Scene, people: list[Row], days: list[str]) -> None:
    for person in people:
        scene.build.leave(person, scene.rng.choice(("annual", "annual", "unpaid", "parental")), days[0], len(days))


def staggered_week(scene: Scene, team: list[Row], days: list[str]) -> tuple[Row, Row]:
    """A request that overlaps many others but never too many at once, and cancelled leave that would fill the week."""
    asker, waverer, *others = scene.rng.sample(team, len(team))
    room = scene.policy.team_off_limit - 1
    _away(scene, others[:room], days[:2])
    _away(scene, others[-room:], days[2:])
    return pending_leave(scene, asker, days), scene.build.leave(waverer, "unpaid", days[0], len(days), "cancelled")


def full_week(scene: Scene, team: list[Row], days: list[str]) -> Row:
    """The first two days are at the limit. Returns a request for the others."""
    asker, *others = scene.rng.sample(team, scene.policy.team_off_limit + 1)
    _away(scene, others, days[:2])
    return pending_leave(scene, asker, days[2:])


def contested_week(scene: Scene, team: list[Row], days: list[str], *, by_service: bool) -> list[Row]:
    """Requests for the one place that is left, in the order in which they are to be taken."""
    build, rng = scene.build, scene.rng
    people, count = rng.sample(team, len(team)), rng.randint(2, 3)
    _away(scene, people[count:][: scene.policy.team_off_limit - 1], days)
    rivals = []
    # The first to ask is the newest, so that the two orders never agree.
    service_years = (3, *rng.sample(range(4, 11), 2))
    for person, age, years in zip(people[:count], (8, 5, 2), service_years, strict=False):
        started_on = scene.in_days(-365 * years - rng.randint(0, 300))
        build.edit(users, person, started_on=started_on)
        probation_ends_on = clock.shift_day(started_on, scene.policy.probation_days)
        build.edit(t.profiles, build.profile(person), probation_ends_on=probation_ends_on)
        spell = days[rng.randint(0, 2) : rng.randint(4, 5)]
        rivals.append(pending_leave(scene, person, spell, build.during(scene.in_days(-age))))
    if by_service:
        rivals.sort(key=lambda leave: scene.user(leave["user_id"])["started_on"])
    return rivals
