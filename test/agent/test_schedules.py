"""Scheduled services. test/e2e/schedules.test.ts shows Docker's and Google's part."""

import json
import unittest
from datetime import datetime, timezone
from pathlib import Path
from unittest import mock

from container_vm.spec import schedule
from container_vm.spec.errors import Failure
from container_vm.spec.fields import Fields
from container_vm.system import zones
from fakes import Killed, app
from test_overlap import CRASH, task
from test_promise import checked
from test_services import DATA, DISK, ServicesTest, service

SCHEDULES = json.loads((Path(__file__).parents[1] / "contracts" / "schedules.json").read_text())
HOUR = 3600


def unix(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp()


def runs(text, after, count, zone="UTC"):
    """In UTC."""
    read, moment, found = schedule.read(Fields({"schedule": text}, "")), unix(after), []
    with mock.patch("time.time", return_value=moment):
        clocks = zones.read(zone)
    for _ in range(count):
        moment = schedule.next_run(read, clocks, moment)
        found.append(datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%d %H:%M"))
    return found


def times(*args):
    return " ".join(each[8:] for each in runs(*args))


class CronTest(unittest.TestCase):
    def test_what_a_plan_accepts_runs_at_its_times(self):
        for text, expected in SCHEDULES["runs"].items():
            with self.subTest(text):
                self.assertEqual(runs(text, SCHEDULES["after"], len(expected)), expected)

    def test_what_cannot_be_followed_is_refused(self):
        for text in [*SCHEDULES["backwards"], *SCHEDULES["never"], "", "* * * *", "* * * * * *", "*/0 * * * *"]:
            with self.subTest(text), self.assertRaisesRegex(Failure, "schedule must"):
                schedule.read(Fields({"schedule": text}, ""))


class ClockChangeTest(unittest.TestCase):
    """In 2025, Berlin's clocks changed at 01:00 UTC on 30 March and on 26 October."""

    def test_a_skipped_time_comes_once_as_the_clocks_change(self):
        self.assertEqual(times("30 2 * * *", "2025-03-29", 3, "Europe/Berlin"), "29 01:30 30 01:00 31 00:30")
        self.assertEqual(times("*/20 2 * * *", "2025-03-30", 2, "Europe/Berlin"), "30 01:00 31 00:00")
        self.assertEqual(times("0 2,3 * * *", "2025-03-30", 2, "Europe/Berlin"), "30 01:00 31 00:00")

    def test_a_repeated_time_comes_only_the_first_time(self):
        self.assertEqual(times("30 2 * * *", "2025-10-25", 3, "Europe/Berlin"), "25 00:30 26 00:30 27 01:30")
        self.assertEqual(times("30 2 * * *", "2025-10-26 01:10", 1, "Europe/Berlin"), "27 01:30")

    def test_a_schedule_for_every_hour_keeps_its_pace(self):
        self.assertEqual(times("30 * * * *", "2025-03-30", 3, "Europe/Berlin"), "30 00:30 30 01:30 30 02:30")
        self.assertEqual(times("0 * * * *", "2025-10-25 23:30", 3, "Europe/Berlin"), "26 00:00 26 01:00 26 02:00")

    def test_a_daily_run_comes_once_a_day_in_odd_zones_and_far_ahead(self):
        for zone in ("Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "Asia/Kathmandu"):
            for text in ("0 0 * * *", "15 2 * * *", "30 23 * * *"):
                found = [unix(each) for each in runs(text, "2040-01-01", 366, zone)]
                gaps = {later - earlier for earlier, later in zip(found, found[1:])}
                self.assertTrue(min(gaps) >= 23 * HOUR and max(gaps) <= 25 * HOUR, (zone, text, gaps))
        self.assertEqual(times("0 12 1 1,7 *", "2040-01-01", 2, "America/New_York"), "01 17:00 01 16:00")


def stack(db=1, web=1, job=1, schedule="0 * * * *", env=None, **fields):
    return {
        "db": service(checked(f"db:{db}")),
        "web": service(app(f"web:{web}")),
        "job": service(app(f"task:{job}", env), "db", schedule=schedule, **fields),
    }


class ScheduleTest(ServicesTest):
    def setUp(self):
        super().setUp()
        self.now, self.jump = unix("2025-01-01 00:50"), 0
        self.patch("system.clock.time.time", new=lambda: self.now + self.jump)

    @property
    def job(self):
        return next(each for each in self.status.services if each.name == "job")

    @property
    def alerts(self):
        return [call.args[0]["message"] for call in self.logging.write_error.call_args_list]

    def go_to(self, time):
        """Gives the starts and stops that come of it."""
        self.docker.calls.clear()
        self.now = max(self.now, unix(f"2025-01-01 {time}") - self.jump - 3)
        self.pass_time(8)
        return self.own(self.docker.calls)

    def finish(self, status=0):
        self.change("task1", status="exited", exit=status)
        self.pass_time(3)

    def begin_run(self, **fields):
        self.apply(stack(**fields))
        self.assertEqual(self.go_to("01:00"), ["start task1"])


class RunTest(ScheduleTest):
    def test_a_deploy_prepares_it_and_it_runs_only_at_its_times(self):
        self.assertEqual(self.apply(stack()), ["start db1", "start web1"])
        self.assertIn("pull task:1", self.docker.calls)
        self.assertEqual((self.job.state, self.job.next_run_time), ("scheduled", unix("2025-01-01 01:00")))
        self.assertEqual(self.go_to("00:59"), [])
        self.assertEqual((self.go_to("01:00"), self.job.state), (["start task1"], "running"))
        self.finish()
        self.assertEqual((self.job.state, self.job.next_run_time), ("scheduled", unix("2025-01-01 02:00")))
        self.assertAlmostEqual(self.job.last_run_time, unix("2025-01-01 01:00"), delta=1)
        self.assertEqual(self.go_to("01:59"), [])

    def test_one_that_has_yet_to_run_is_not_said_to_keep_its_images_volume(self):
        self.docker.image_volumes = {"task1": {"/data": {}}}
        self.apply(stack())
        self.apply(stack(web=2))
        self.assertEqual((self.status.state, self.status.warnings), ("running", ""))

    def test_a_run_does_not_disturb_the_vms_state(self):
        self.apply(stack())
        seen = len(self.statuses)
        self.go_to("01:00")
        self.finish(3)
        self.assertEqual(
            {(each.state, each.crash_time, each.restarts) for each in self.statuses[seen:]}, {("running", 0, 0)}
        )

    def test_what_would_fail_every_run_fails_the_deploy(self):
        self.apply(stack())
        secret = {"secrets": {"KEY": {"secret": "absent"}}}
        cases = {
            "Cannot pull task:4": stack(job=4),
            "no time zone Mars/Olympus": stack(timeZone="Mars/Olympus"),
            "absent": {**stack(), "job": service(app("task:1", **secret), schedule="0 * * * *")},
        }
        for message, services in cases.items():
            self.assertEqual(self.apply(services), [])
            self.assertEqual(self.status.state, "failed")
            self.assertIn(message, self.status.message)

    def test_each_run_has_a_new_container_and_none_piles_up(self):
        self.docker.image_volumes = {"task1": {"/var/lib/data": {}}}
        job = app("task:1", {"EXIT": "0"}, volumeMounts=[{"mountPath": "/scratch", "disposable": True}])
        self.apply({**stack(), "job": service(job, schedule="0 * * * *")})
        count, used = len(self.docker.items), set()
        for hour in range(1, 24):
            self.assertEqual(self.go_to(f"{hour:02}:00"), ["start task1"])
            used.add(self.docker.key("task1"))
        self.assertEqual((len(used), len(self.docker.items)), (23, count))
        self.assertEqual(len(list(self.docker.volumes_folder.iterdir())), 2)
        self.assertIn(self.docker.key("db1"), self.vm.history.entries[-1].made)

    def test_it_runs_after_a_prune(self):
        self.apply(stack())
        self.docker.prune()
        self.assertEqual(self.go_to("01:00"), ["start task1"])

    def test_container_may_have_a_schedule(self):
        self.assertEqual(self.own(self.declare(app("task:1", name="job"), schedule="0 * * * *")), [])
        self.assertEqual((self.status.state, self.job.state), ("running", "scheduled"))
        self.assertEqual(self.go_to("01:00"), ["start task1"])

    def test_a_time_that_falls_in_a_run_is_left_out(self):
        self.begin_run()
        self.assertEqual(self.go_to("02:00"), [])
        self.assertIn("later ones are left out", self.status.warnings)
        self.finish()
        self.assertEqual((self.go_to("02:30"), self.status.warnings), ([], ""))
        self.assertEqual(self.go_to("03:00"), ["start task1"])

    def test_its_tasks_run_at_its_deploy_and_its_sidecars_all_the_time(self):
        containers = [app("task:1"), app("side:1", name="tunnel")]
        job = {"containers": containers, "schedule": "0 * * * *", "beforeDeploy": [task("check", image="app:1")]}
        self.assertEqual(self.apply({"job": job}), ["start side1", "start app1"])
        self.assertEqual((self.go_to("01:00"), self.running()), (["start task1"], ["side1", "task1"]))

    def test_it_goes_by_its_zone(self):
        self.apply(stack(schedule="0 7 * * *", timeZone="Asia/Kolkata"))
        self.assertEqual((self.go_to("01:29"), self.go_to("01:30")), ([], ["start task1"]))


class FailureTest(ScheduleTest):
    def test_it_is_told_once_and_stands_through_deploys_and_boots_until_a_success(self):
        self.begin_run()
        self.finish(3)
        message = "The run of service job failed. It exited with status 3."
        self.apply(stack(web=2, db=2))
        self.assertEqual(self.status.state, "running")
        self.reboot()
        self.assertNotIn("start task1", self.pursue())
        self.go_to("02:00")
        self.assertEqual((self.job.state, self.job.message, self.status.warnings), ("failing", message, message))
        self.finish()
        self.assertEqual((self.job.state, self.status.warnings, self.alerts), ("scheduled", "", [message]))

    def test_a_timeout_fails_a_run_that_exits_0_on_its_signal(self):
        self.begin_run(timeoutSeconds=600)
        self.restart_agent()
        self.assertEqual((self.go_to("01:09"), self.go_to("01:10")), ([], ["stop task1"]))
        self.assertRegex(self.alerts[0], "stopped, as it reached its timeoutSeconds of 600")

    def test_one_that_cannot_start_waits_for_its_next_time(self):
        self.apply(stack())
        self.docker.start_error, seen = "no such file", len(self.statuses)
        self.go_to("01:00")
        self.assertEqual({each.state for each in self.statuses[seen:]}, {"running"})
        self.docker.start_error = ""
        self.assertEqual(self.go_to("01:30"), [])
        self.assertRegex("|".join(self.alerts), "^[^|]*could not start[^|]*no such file[^|]*$")
        self.assertEqual(self.go_to("02:00"), ["start task1"])

    def test_so_does_one_that_loses_its_disk(self):
        self.apply({"job": service(app("task:1", **DATA), schedule="0 * * * *", **DISK)})
        self.go_to("01:00")
        self.volumes.lost_disk.side_effect = lambda _service, container, _pid: "data" if container.mounts else ""
        self.assertEqual(self.go_to("01:10"), ["stop task1"])
        self.assertRegex(self.job.message, "failed. Disk data was swapped")

    def test_so_does_one_whose_image_is_gone(self):
        self.apply(stack())
        self.docker.prune()
        del self.docker.registry["task:1"]
        self.go_to("01:00")
        self.assertEqual((self.job.state, len(self.alerts)), ("failing", 1))
        self.docker.registry["task:1"] = "task1"
        self.assertEqual(self.go_to("02:00"), ["start task1"])

    def test_one_that_a_dependency_holds_up_fails_after_a_while_and_runs_when_it_can(self):
        self.apply(stack())
        self.request("stop", "db")
        self.assertEqual((self.go_to("01:00"), self.go_to("01:14"), self.alerts), ([], [], []))
        self.assertEqual((self.go_to("01:16"), self.go_to("03:16"), len(self.alerts)), ([], [], 1))
        self.assertIn("service db is stopped on request", self.job.message)
        self.request("start", "db")
        self.pass_time(3)
        self.assertEqual(self.own(self.docker.calls), ["start db1", "start task1"])

    def test_apply_is_told_if_cloud_logging_was_not(self):
        self.logging.write_error.return_value = "It answered HTTP 403."
        self.begin_run()
        self.finish(1)
        self.assertIn("no alert has seen it. It answered HTTP 403.", self.status.warnings)


class DeployTest(ScheduleTest):
    def test_a_run_outlasts_all_that_does_not_change_its_container(self):
        self.begin_run()
        broken = {**stack(job=2), "web": service(app("web:3", CRASH))}
        broken["job"]["dependsOn"] = ["web"]
        calls = [*self.apply(stack(web=2)), *self.apply(stack(db=2)), *self.apply(broken)]
        self.restart_agent()
        calls += self.apply(stack(db=2, schedule="5 * * * *"))
        self.assertEqual([call for call in calls if "task" in call], [])
        self.finish()
        self.assertEqual((self.job.state, self.alerts), ("scheduled", []))

    def test_a_deploy_that_changes_it_stops_the_run_and_starts_none(self):
        self.begin_run()
        self.assertEqual((self.apply(stack(job=2)), self.status.state), (["stop task1"], "running"))
        self.assertRegex(self.job.message, "stopped, as the new containers take")
        self.assertEqual(self.go_to("02:00"), ["start task2"])

    def test_one_that_removes_it_leaves_nothing(self):
        self.apply(stack())
        request = self.ask("job", "run")
        self.until(lambda: "task1" in self.running())
        self.assertEqual(self.apply({key: each for key, each in stack().items() if key != "job"}), ["stop task1"])
        self.assertFalse(self.answer(request)["done"])
        self.assertEqual((self.vm.timetables.load(), self.status.warnings), ({}, ""))

    def test_a_run_waits_for_the_deploy_of_what_it_needs(self):
        self.apply(stack())
        self.now = unix("2025-01-01 00:59:50")
        self.apply({**stack(), "db": service(checked("db:2", settleSeconds=60))})
        self.pass_time(3)
        self.assertEqual(self.own(self.docker.calls), ["stop db1", "start db2", "start task1"])
        self.assertGreater(self.job.start_time, unix("2025-01-01 01:00:50"))

    def test_a_rollback_puts_the_old_job_back(self):
        self.apply(stack())
        self.apply({**stack(job=2, schedule="30 * * * *"), "web": service(app("web:2", CRASH))})
        self.assertEqual(self.go_to("01:00"), ["start task1"])

    def test_a_service_can_get_a_schedule_and_lose_it(self):
        always = {**stack(), "job": service(app("task:1"), "db")}
        self.apply(always)
        self.assertEqual((self.apply(stack()), self.apply(always)), (["stop task1"], ["start task1"]))


class DowntimeTest(ScheduleTest):
    def test_the_times_that_a_vm_was_off_make_one_run_after_its_dependencies(self):
        self.apply(stack(env={"EXIT": "0"}))
        self.now += 5 * HOUR
        self.reboot()
        self.pursue()
        self.pass_time(60)
        calls = self.docker.calls
        self.assertEqual(calls.count("start task1"), 1)
        self.assertLess(calls.index("check db1"), calls.index("start task1"))
        self.reboot()
        self.assertNotIn("start task1", self.pursue())

    def test_a_run_that_a_reboot_cuts_short_has_failed_and_is_not_repeated(self):
        self.begin_run()
        self.reboot()
        self.pursue()
        self.assertEqual(self.go_to("01:30"), [])
        self.assertRegex("|".join(self.alerts), "^[^|]*cut short[^|]*$")

    def test_a_run_that_ends_while_the_agent_is_away_is_judged(self):
        self.begin_run()
        self.restart_agent()
        self.change("task1", status="exited", exit=4)
        self.assertEqual(self.go_to("01:30"), [])
        self.assertRegex(self.job.message, "status 4")

    def test_a_run_starts_once_wherever_the_agent_dies(self):
        for calls in range(3):
            self.new_vm()
            self.now = unix("2025-01-01 00:50")
            self.apply(stack(env={"EXIT": "0"}))
            self.docker.calls_until_killed = calls
            self.assertRaises(Killed, self.go_to, "01:00")
            self.restart_agent()
            self.assertEqual((self.go_to("01:01"), self.alerts), (["start task1"], []))

    def test_a_damaged_record_starts_no_second_run(self):
        self.begin_run()
        (self.store / "schedules.json").write_text('{"format": 1, "services": {"job": 7}}')
        self.restart_agent()
        self.assertEqual((self.go_to("01:30"), self.go_to("02:00"), self.job.state), ([], [], "running"))


class ClockJumpTest(ScheduleTest):
    def test_forward_makes_one_run_and_no_timeout(self):
        self.apply(stack(timeoutSeconds=600))
        self.jump = 5 * HOUR
        self.assertEqual(self.go_to("00:00"), ["start task1"])
        self.jump += HOUR
        self.assertEqual(self.go_to("00:00"), [])

    def test_a_little_back_repeats_nothing(self):
        self.begin_run()
        self.finish()
        self.jump = -600
        self.assertEqual((self.go_to("01:00"), self.go_to("02:00")), ([], ["start task1"]))

    def test_a_clock_that_was_years_ahead_holds_nothing_up(self):
        self.jump = 1e8
        self.apply(stack())
        self.jump = 0
        self.assertEqual((self.go_to("00:55"), self.go_to("01:00")), ([], ["start task1"]))


class RequestsTest(ScheduleTest):
    def test_run_answers_with_the_verdict_and_the_last_lines_without_secrets(self):
        self.secrets.versions["key"] = [b"hunter2-long"]
        for status, is_done in [("0", True), ("3", False)]:
            job = app("task:1", {"EXIT": status}, secrets={"KEY": {"secret": "key"}})
            self.apply({"job": service(job, schedule="0 0 * * *")})
            answer = self.request("run", "job")
            self.assertEqual((answer["done"], answer["logs"]), (is_done, f"EXIT={status}\nKEY=[redacted]"))

    def test_run_is_refused_during_a_run_and_without_what_it_needs(self):
        self.begin_run()
        self.assertIn("running already", self.request("run", "job")["message"])
        self.finish()
        self.assertIn("has no schedule", self.request("run", "web")["message"])
        self.assertIn("Use `container-vm run`", self.request("restart", "job")["message"])
        self.request("stop", "db")
        self.assertIn("service db is stopped", self.request("run", "job")["message"])
        self.assertEqual((self.docker.calls.count("start task1"), self.alerts), (0, []))

    def test_stop_ends_the_run_and_leaves_out_all_until_start(self):
        self.begin_run()
        self.assertTrue(self.request("stop", "job")["done"])
        self.assertEqual((self.own(self.docker.calls), self.job.state), (["stop task1"], "stopped"))
        self.assertEqual(self.go_to("02:00"), [])
        self.assertEqual(self.request("start", "job")["message"], "Service job is on its schedule.")
        self.assertEqual((self.own(self.docker.calls), self.go_to("02:30")), ([], []))
        self.assertEqual(self.go_to("03:00"), ["start task1"])
