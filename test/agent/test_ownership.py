"""A volume's top folder gets its mode back from a candidate that did not hold. Its owner goes the same way."""

import itertools
import stat

from container_vm.ports import metadata_watcher
from fakes import VmTest, app, document
from test_overlap import OVERLAP, task

DATA = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
BEFORE, CHANGED = 0o751, 0o700
MOMENTS = list(itertools.product(range(6), (False, True)))


class OwnershipTest(VmTest):
    def deploy_first(self, container, **spec):
        """The entrypoint of `app:2` changes the mode."""
        self.new_vm()
        self.data = self.folder / "data"
        self.data.mkdir(exist_ok=True)
        self.data.chmod(BEFORE)
        self.spec = {"volumes": [{"name": "data", "hostPath": {"path": str(self.data)}}], **spec}
        self.declare(container, **self.spec)
        self.modes_at_start = set()

        def note(call):
            if call.startswith("start"):
                self.modes_at_start.add(self.mode())
            if call == "start app2":
                self.data.chmod(CHANGED)

        self.docker.note = note

    def mode(self):
        return stat.S_IMODE(self.data.stat().st_mode)

    def want(self, container, **spec):
        self.wanted = metadata_watcher.read({"container-vm-declaration": document(container, **self.spec, **spec)}, "")

    def supersede(self, container, steps, is_mid_action):
        self.now += 5
        for _ in range(steps):
            self.step()
        if is_mid_action:  # What this step asks for is done only after the next.
            self.loop.step(self.wanted)
        self.want(container)
        self.until(lambda: self.status.running == self.wanted.revision and self.status.is_result)

    def test_a_release_that_holds_keeps_its_change(self):
        self.deploy_first(app("app:1", **DATA))
        for image in ("app:2", "app:3"):
            self.declare(app(image, **DATA), **self.spec)
        self.assertEqual((self.docker.running(), self.mode()), (["app3"], CHANGED))

    def test_no_later_container_sees_the_change_whenever_the_next_revision_comes(self):
        for moment, env in itertools.product(MOMENTS, ({}, {"EXIT": "3"})):
            with self.subTest(moment=moment, env=env):
                self.deploy_first(app("app:1", **DATA))
                self.want(app("app:2", env, settleSeconds=60, **DATA))
                self.supersede(app("app:3", **DATA), *moment)
                self.assertEqual((self.modes_at_start, self.mode()), ({BEFORE}, BEFORE))

    def test_nor_does_that_of_a_task_stay_which_ran_beside_the_old_copy(self):
        for moment in MOMENTS:
            with self.subTest(moment=moment):
                self.deploy_first(app("app:1"), **OVERLAP)
                self.want(app("side:1", settleSeconds=60), beforeDeploy=[task("migrate", image="app:2", **DATA)])
                self.supersede(app("app:3"), *moment)
                self.assertEqual(self.mode(), BEFORE)

    def test_a_second_try_at_the_same_revision_keeps_what_its_finished_task_did(self):
        self.deploy_first(app("app:1"), **OVERLAP)
        self.want(app("side:1", settleSeconds=60), beforeDeploy=[task("migrate", image="app:2", **DATA)])
        self.until(lambda: "side1" in self.docker.running())
        self.docker.restart()
        self.until(lambda: self.status.running == self.wanted.revision and self.status.is_result)
        self.assertEqual(self.mode(), CHANGED)
