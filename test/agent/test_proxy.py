"""The proxy's routes as containers come and go, and an earlier agent's proxy. Traefik's part is shown in test/e2e."""

import json
from unittest import mock

from container_vm.effects.probe import Probe, Problem
from container_vm.spec import proxy
from container_vm.spec.model import Edition, digest
from container_vm.system import certificates, proxy_routes
from fakes import app
from test_overlap import CRASH, SwitchedTest

PROXY = {"proxy": {"port": 8080}}
OVERLAP = {**PROXY, "options": {"overlap": True}}
# What the agent of fe36c5a gave a proxy with no image, and one with traefik:v3.7.15.
DEFAULT_FINGERPRINT = "ad520cf1f4753e1d7173182f0bec3687813cb3c16e4c01f7323edb4d844fb2c4"
DECLARED_FINGERPRINT = "f96108ad0ad69c925aac02645c66fb7db96b0cc5a9ce71d58523b9a6844200de"


class ProxyTest(SwitchedTest):
    def setUp(self):
        super().setUp()
        self.docker.registry[proxy.IMAGE] = "traefik"
        for patch in (
            mock.patch.multiple(proxy_routes, ROUTES=self.folder / "routes", RELOAD_SECONDS=0),
            mock.patch.object(certificates, "CERTIFICATES", self.folder / "certificates"),
            mock.patch.object(Probe, "run", return_value=None),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def routes(self):
        return [json.loads(path.read_text())["http"] for path in proxy_routes.ROUTES.glob("*/routes.yml")]


class RoutesTest(ProxyTest):
    def setUp(self):
        super().setUp()
        self.seen = []
        self.declare(app("app:1"), **OVERLAP)
        self.old = self.holder()
        self.docker.note = lambda call: self.seen.append((call, self.targets()))

    def targets(self):
        return [
            each["url"] for routes in self.routes() for each in routes["services"]["app"]["loadBalancer"]["servers"]
        ]

    def holder(self):
        running = [key for key, item in self.docker.items.items() if item["status"] == "running"]
        return [f"http://{key}:8080" for key in running if self.docker.title(key) == "holder"]

    def targets_at(self, call):
        return [targets for each, targets in self.seen if each == call]

    def test_the_old_address_is_withdrawn_after_its_app_has_stopped_and_before_it_goes(self):
        self.declare(app("app:2"), **PROXY)
        self.assertEqual((self.targets_at("stop app1"), self.targets_at("stop holder")), ([self.old], [[]]))
        self.assertEqual(self.targets(), self.holder())

    def test_a_rollback_brings_it_back(self):
        self.declare(app("app:2", CRASH), **PROXY)
        self.assertEqual((self.targets_at("start app2"), self.targets()), ([[]], self.old))

    def test_an_overlap_never_leaves_the_proxy_without_an_app(self):
        self.declare(app("app:2"), **OVERLAP)
        self.assertEqual(self.targets_at("stop holder"), [self.holder()])

    def test_an_address_that_went_without_notice_is_withdrawn_until_it_is_back(self):
        self.docker.items[self.docker.key("holder")].update(status="exited", exit=137)
        self.until(lambda: self.targets_at("start app1") and self.status.state == "running")
        self.assertEqual((self.targets_at("start holder"), self.targets()), ([[]], self.old))

    def test_withdrawn_routes_do_not_pass_for_the_next_ones(self):
        self.assertIn("applied", self.routes()[0]["routers"])
        proxy_routes.keep_only([])
        self.assertEqual(sorted(self.routes()[0]["routers"]), ["http-0", "https-0"])

    def test_after_a_reboot_the_proxy_has_routes_before_it_starts(self):
        proxy_routes.remove_routes(keep=set())
        self.docker.note = lambda call: self.seen.append((call, [sorted(each["routers"]) for each in self.routes()]))
        self.reboot()
        self.pursue()
        self.assertEqual(self.targets_at("start traefik"), [[["applied", "http-0", "https-0"]]])

    def test_no_client_reaches_a_proxy_that_has_crashed_until_it_answers_again(self):
        self.docker.note = lambda call: self.seen.append((call, list(self.docker.routes)))
        self.docker.items[self.docker.key("traefik")].update(status="exited", exit=2)
        with mock.patch.object(Probe, "run", return_value=Problem("it answered 404")) as probe:
            self.until(lambda: probe.call_count > 1)
            self.assertEqual((self.targets_at("start traefik"), self.docker.routes), ([[]], []))
        self.until(lambda: self.docker.routes)

    def test_a_restart_of_the_agent_leaves_clients_their_way_to_the_proxy(self):
        self.restart_agent()
        self.pursue()
        self.assertEqual(self.seen, [])


class EarlierProxyTest(ProxyTest):
    """test/e2e/upgrade-with-proxy.test.ts has the earlier agent itself."""

    def take_over(self, fingerprint=DEFAULT_FINGERPRINT, **declared):
        image = declared.get("image", "traefik:v3.7.1")
        self.spec = {"proxy": {"port": 8080, **declared}}
        self.docker.registry[image] = "earlier"
        with mock.patch.object(proxy, "newest_edition", lambda settings: Edition(settings, image, fingerprint)):
            self.declare(app("app:1"), **self.spec)
        for path in self.folder.glob("*/state*.json"):
            state = json.loads(path.read_text())["state"]
            del state["goodProxy"]
            path.write_text(json.dumps({"format": 1, "checksum": digest(state), "state": state}))
        self.restart_agent()
        self.assertEqual(self.pursue(), [])

    def proxies(self):
        return [name for name in self.docker.running() if name in ("earlier", "traefik")]

    def test_it_outlasts_restarts_and_reboots_and_goes_at_the_next_deploy(self):
        self.take_over()
        self.restart_agent()
        self.assertEqual(self.pursue(), [])
        self.reboot()
        self.assertEqual([call for call in self.pursue() if not call.startswith(("start", "switch"))], [])
        self.assertEqual(self.proxies(), ["earlier"])
        self.declare(app("app:2"), **self.spec)
        self.assertEqual(self.proxies(), ["traefik"])

    def test_one_that_is_removed_is_made_again_from_its_own_image(self):
        self.take_over()
        self.reboot()
        self.docker.prune()
        self.pursue()
        self.assertEqual(self.proxies(), ["earlier"])

    def test_it_is_kept_when_the_state_is_lost(self):
        self.take_over()
        for path in self.folder.glob("*/state*.json"):
            path.unlink()
        self.restart_agent()
        self.assertEqual(self.pursue(), [])

    def test_one_with_a_declared_image_is_kept_and_gets_the_new_settings_at_the_next_deploy(self):
        self.take_over(DECLARED_FINGERPRINT, image="traefik:v3.7.15")
        self.assertIn("stop earlier", self.declare(app("app:2"), **self.spec))

    def test_a_later_default_waits_for_a_deploy_too(self):
        self.declare(app("app:1"), **PROXY)
        with mock.patch.object(proxy, "IMAGE", "traefik:v9"):
            self.restart_agent()
            self.assertEqual(self.pursue(), [])
