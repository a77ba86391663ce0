"""A restart on request, and the crashes that it is not one of."""

import json
import socket
import threading
import time
from unittest import mock

from container_vm.core.actions import Answer
from container_vm.effects.probe import Probe
from container_vm.spec import proxy
from container_vm.spec.model import Proxy
from container_vm.system import certificates
from fakes import app, document
from test_overlap import OVERLAP, SwitchedTest, task
from test_promise import SIDECAR, checked


class RequestTest(SwitchedTest):
    def ask(self, name="", verb="restart"):
        ours, theirs = socket.socketpair()
        self.addCleanup(ours.close)
        self.addCleanup(theirs.close)
        ours.sendall(json.dumps({verb: name}).encode() + b"\n")
        self.requests.read(theirs)
        return ours, theirs

    def answer(self, request):
        ours, theirs = request
        self.until(lambda: theirs.fileno() < 0)
        return json.loads(ours.recv(65536))

    def request(self, verb, name):
        self.docker.calls.clear()
        return self.answer(self.ask(name, verb))

    def restart(self, name=""):
        return self.request("restart", name)


class RestartTest(RequestTest):
    def test_it_is_no_deploy_and_no_crash_and_ends_once_the_container_has_settled(self):
        self.declare(checked("app:1", settleSeconds=0.1, stopGracePeriodSeconds=42), SIDECAR)
        before, seen, began = self.status, len(self.statuses), self.now
        self.assertEqual(self.restart()["message"], "Container app was restarted, and has settled.")
        self.assertGreaterEqual(self.now - began, 0.1)
        self.assertEqual(self.moves(self.docker.calls), ["stop app1", "start app1"])
        self.assertEqual(self.docker.items[self.docker.key("app1")]["grace"], 42)
        self.assertEqual({each.state for each in self.statuses[seen:]}, {"running", "deploying"})
        same = ("state", "history", "attempt", "restarts", "crash_time")
        self.assertEqual([getattr(self.status, name) for name in same], [getattr(before, name) for name in same])

    def test_a_sidecar_restarts_alone_and_the_rules_of_an_overlap_stay(self):
        self.declare(app("app:1"), SIDECAR, **OVERLAP)
        self.assertTrue(self.restart("side")["done"])
        self.assertEqual(self.moves(self.docker.calls), ["stop side1", "start side1"])
        self.assertEqual(sorted(self.reached()), ["app1", "side1"])

    def test_no_rule_outlives_the_proxy(self):
        self.docker.registry[proxy.IMAGE] = "traefik"
        with mock.patch.object(Probe, "run", return_value=None):
            self.declare(app("app:1"), proxy={"port": 8080})
            self.assertTrue(self.restart("_proxy")["done"])
        self.assertEqual(self.moves(self.docker.calls), ["switch", "stop traefik", "start traefik", "switch"])

    def test_a_restart_and_a_deploy_each_try_once_for_a_missing_certificate_and_a_reboot_does_not(self):
        self.docker.registry[proxy.IMAGE] = "traefik"
        spec = {"proxy": {"port": 8080, "domains": ["shop.example.com"]}}
        tries = []
        store = mock.patch.object(certificates, "CERTIFICATES", self.folder / "certificates")
        with store, mock.patch.object(Probe, "run", return_value=None):
            for step in (
                lambda: self.declare(app("app:1"), **spec),
                self.restart,
                lambda: self.restart("_proxy"),
                lambda: self.declare(app("app:2"), **spec),
                lambda: (self.reboot(), self.pursue()),
            ):
                step()
                tries.append(certificates.orders(Proxy(), ["shop.example.com"])["shop.example.com"])
        self.assertEqual(tries, [1, 2, 3, 4, 4])

    def test_the_holder_a_task_and_an_unknown_name_are_refused(self):
        self.declare(app("app:1"), SIDECAR, beforeDeploy=[task("migrate", atBoot=True)], **OVERLAP)
        for name in ("_ports", "migrate", "ap"):
            self.assertRegex(self.restart(name)["message"], r"Use one of: side, app\.$")
            self.assertEqual(self.moves(self.docker.calls), [])

    def test_a_finished_job_runs_once_more_even_if_it_was_pruned(self):
        self.declare(app("app:1", {"EXIT": "0"}), restartPolicy="Never", waitForExit=True)
        for before in (lambda: None, self.docker.prune):
            before()
            self.assertEqual(self.restart()["message"], "Container app has run again, and completed.")
            self.until(lambda: self.status.state == "completed")
            self.assertEqual(self.moves(self.docker.calls), ["start app1"])

    def test_a_container_that_does_not_come_back_fails_it_with_its_last_lines(self):
        self.declare(app("app:1", {"PASSWORD": "correct-horse"}))
        self.docker.items[self.docker.key("app1")]["body"]["Env"].append("EXIT=7")
        answer = self.restart()
        self.assertEqual(answer["message"], "Container app exited with status 7. Restarting it.")
        self.assertEqual((answer["done"], answer["logs"]), (False, "PASSWORD=[redacted]\nEXIT=7"))

    def test_it_is_refused_in_the_middle_of_a_deploy(self):
        for spec in ({}, OVERLAP):
            self.new_vm()
            self.declare(app("app:1"), **spec)
            asked = []
            new = app("app:2", settleSeconds=0.5)
            calls = self.deploy_with(lambda asked=asked: asked.append(self.ask()), "starting", new, **spec)
            self.assertIn("A deploy is under way", self.answer(asked[0])["message"])
            self.assertEqual((calls.count("start app2"), self.status.state), (1, "running"))

    def test_after_a_rollback_it_is_the_good_revision_that_restarts(self):
        self.declare(app("app:1"))
        self.declare(app("app:2", {"EXIT": "3"}))
        self.assertTrue(self.restart()["done"])
        self.assertEqual((self.moves(self.docker.calls), self.status.state), (["stop app1", "start app1"], "failed"))

    def test_a_revision_that_never_held_is_not_started(self):
        self.declare(app("app:1", {"EXIT": "3"}))
        self.assertIn("No revision is in service", self.restart()["message"])
        self.assertEqual(self.docker.calls, [])

    def test_a_member_leaves_its_load_balancer_first_and_a_deploy_may_take_over(self):
        options = {"healthPort": 18642, "drainSeconds": 600}
        self.declare(app("app:1"), options=options)
        self.docker.calls.clear()
        request = self.ask()
        self.until(lambda: not self.health.is_ready)
        self.assertEqual((self.docker.calls, self.status.state), ([], "running"))
        self.attributes = {"container-vm-declaration": document(app("app:2"), options={**options, "drainSeconds": 0.1})}
        self.pursue()
        self.assertIn("A deploy began", self.answer(request)["message"])
        self.assertTrue(self.restart()["done"])
        self.assertEqual((self.moves(self.docker.calls), self.health.is_ready), (["stop app2", "start app2"], True))

    def test_a_request_that_was_given_up_on_is_dropped(self):
        self.declare(app("app:1"))
        self.ask()[0].close()
        self.assertEqual(self.pursue(), [])

    def test_the_socket_takes_a_request_and_outlives_nonsense(self):
        path, news = self.folder / "control.sock", threading.Semaphore(0)
        path.touch()  # From the agent before.
        threading.Thread(target=self.requests.listen, args=(path, news.release), daemon=True).start()

        def send(line):
            client = socket.socket(socket.AF_UNIX)
            self.addCleanup(client.close)
            while client.connect_ex(str(path)):
                time.sleep(0.005)
            client.sendall(line)
            return client

        for nonsense in (b"\xff\n", b"[]\n", b'{"pause": "app"}\n'):
            self.assertIs(json.loads(send(nonsense).recv(1000))["done"], False)
        send(b'{"restart": "side"}\n')
        self.assertTrue(all(news.acquire(timeout=20) for _ in range(4)))
        [request] = self.requests.take()
        self.requests.answer(Answer("", request.number, is_done=True))
        self.assertEqual(request.name, "side")

    def crash(self, title):
        count = self.status.restarts
        self.change(title, status="exited", exit=1)
        self.until(lambda: self.status.restarts > count and self.status.state == "running")

    def test_a_second_crash_of_one_container_within_ten_minutes_is_a_loop(self):
        self.declare(app("app:1"), app("side:1", name="side"))
        self.crash("app1")
        self.crash("side1")
        self.pass_time(600)
        self.crash("app1")
        self.assertEqual((self.status.restarts, self.status.crash_loop_time), (3, 0))
        self.crash("app1")
        self.assertEqual(self.status.crash_loop_time, self.status.crash_time)
        self.assertEqual(self.status.start_time, self.docker.items[self.docker.key("app1")]["started"])
