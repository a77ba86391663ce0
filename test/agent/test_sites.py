"""Several sites and their one proxy. test/e2e/proxy-sites.test.ts shows Traefik's part."""

import json
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

from container_vm.core.facts import Problem
from container_vm.effects import greeting
from container_vm.spec import proxy
from container_vm.spec.errors import Failure
from container_vm.spec.model import Proxy
from container_vm.spec.sites import as_forwarded
from container_vm.system import certificates, host
from fakes import app, parse
from test_overlap import CRASH
from test_proxy import ProxyTest
from test_services import ServicesTest, service

DAY = 86_400


def site(image, env=None, **settings):
    return service(app(image, env), proxy={"port": 8080, "domains": [f"{image.partition(':')[0]}.test"], **settings})


BLOG, WEB = {"blog": site("blog:1")}, {"web": site("web:1")}


class SitesTest(ServicesTest, ProxyTest):
    def routes_file(self):
        return self.folder / "routes" / self.vm.state.good.edition.fingerprint / "routes.yml"

    def served(self):
        """By the rule's host: the image that the proxy leads to."""
        http, served = json.loads(self.routes_file().read_text())["http"], {}
        for router in [each for each in http["routers"].values() if "tls" in each]:
            urls = [each["url"] for each in http["services"][router["service"]]["loadBalancer"]["servers"]]
            networks = [f"container:{url.split('/')[2].split(':')[0]}" for url in urls]
            items = [item for item in self.docker.items.values() if item["status"] == "running"]
            images = [item["image"][7:] for item in items if item["body"]["HostConfig"]["NetworkMode"] in networks]
            served[router["rule"].split("`")[3]] = "".join(images)
        return served


class ComingAndGoingTest(SitesTest):
    def test_the_proxy_runs_from_the_first_site_to_the_last(self):
        self.assertEqual(self.apply(BLOG), ["start traefik", "start blog1"])
        self.assertEqual(self.apply({**BLOG, **WEB}), ["start web1"])
        self.assertEqual(self.served(), {"blog.test": "blog1", "web.test": "web1"})
        self.assertEqual(self.states(), {"blog": "running", "web": "running", "_proxy": "running"})
        self.assertEqual(self.apply(WEB), ["stop blog1"])
        self.assertEqual(self.served(), {"web.test": "web1"})
        self.assertIn("stop traefik", self.apply({"web": service(app("web:1"))}))
        self.assertEqual([route for route in self.docker.routes if route.protocol], [])

    def test_container_is_a_site_like_any_other(self):
        self.declare(app("app:1"), proxy={"port": 8080, "domains": ["app.test"]})
        self.assertEqual(self.apply(BLOG, app("app:1"), proxy={"port": 8080, "domains": ["app.test"]}), ["start blog1"])
        self.assertEqual(self.served(), {"app.test": "app1", "blog.test": "blog1"})
        self.assertEqual(self.apply(BLOG), ["stop app1"])

    def test_a_domain_passes_to_another_site_and_back_if_the_release_fails(self):
        self.apply({**BLOG, **WEB})
        moved = {"blog": site("blog:1", domains=["new.test"]), "web": site("web:1", domains=["blog.test"])}
        self.assertEqual(self.apply({**moved, "worker": service(app("worker:1", CRASH), "web")}), ["start worker1"])
        self.assertEqual((self.status.state, self.served()), ("failed", {"blog.test": "blog1", "web.test": "web1"}))
        self.assertEqual(self.apply(moved), [])
        self.assertEqual(self.served(), {"new.test": "blog1", "blog.test": "web1"})

    def test_a_domain_stays_with_its_site_until_the_next_one_can_take_it(self):
        self.apply(BLOG)
        during = []
        self.docker.note = lambda _: during.append(self.served().get("blog.test"))
        moved = {
            "blog": site("blog:1", domains=["new.test"]),
            "web": {**site("web:1", domains=["blog.test"]), "dependsOn": ["blog"]},
        }
        self.apply(moved)
        self.assertEqual({*during} - {"web1"}, {"blog1"})
        self.assertEqual(self.served(), {"new.test": "blog1", "blog.test": "web1"})

    def test_a_broken_site_holds_up_no_other_on_a_new_vm_in_a_deploy_or_at_boot(self):
        self.apply({"blog": site("blog:1", CRASH), **WEB})
        self.assertEqual((self.status.state, self.served()), ("failed", {"web.test": "web1"}))
        self.apply({**BLOG, **WEB})
        self.break_for_good("blog1")
        self.apply({**BLOG, "web": site("web:2")})
        self.assertEqual((self.status.state, self.served()["web.test"]), ("running", "web2"))
        self.reboot()
        self.pursue()
        self.assertEqual(self.served()["web.test"], "web2")
        self.assertEqual(len([route for route in self.docker.routes if route.protocol]), 2)

    def test_a_deploy_that_needs_a_failing_site_is_refused_before_anything_stops(self):
        def stack(version):
            return {
                **BLOG,
                "db": service(app(f"db:{version}")),
                "web": {**site(f"web:{version}"), "dependsOn": ["blog"]},
            }

        self.apply(stack(1))
        self.break_for_good("blog1")
        self.assertNotIn("stop db1", self.apply(stack(2)))
        self.assertIn("depends on blog, which is failing", self.status.message)

    def test_the_deploy_of_another_site_holds_up_no_job_that_needs_one(self):
        stack = {**WEB, "job": service(app("task:1", {"EXIT": "0"}), "web", schedule="* * * * *")}
        self.apply(stack)
        slow = {**site("blog:1"), "containers": [app("blog:1", settleSeconds=200)]}
        self.assertGreaterEqual(self.apply({**stack, "blog": slow}).count("start task1"), 3)

    def test_a_site_that_may_not_go_back_keeps_the_proxy_that_it_brought(self):
        self.apply({"db": service(app("db:1"))})
        services = {"db": service(app("db:1")), **WEB, "worker": service(app("worker:1", CRASH), "web")}
        self.apply(services, options={"services": {"web": {"rollback": False}}})
        self.restart_agent()
        self.assertEqual(self.own(self.pursue()), [])
        self.assertEqual((self.running(), self.served()), (["db1", "traefik", "web1"], {"web.test": "web1"}))

    def test_a_lone_container_with_no_rollback_is_deployed_behind_the_same_proxy(self):
        spec = {"proxy": {"port": 8080, "domains": ["app.test"]}, "options": {"rollback": False}}
        self.declare(app("app:1"), **spec)
        self.assertEqual(self.own(self.declare(app("app:2"), **spec)), ["stop app1", "start app2"])
        self.assertEqual((self.status.state, self.served()), ("running", {"app.test": "app2"}))

    def test_a_site_that_speaks_another_protocol_gets_no_request(self):
        self.apply(WEB)
        self.patch("effects.greeting.greet", side_effect=Failure("final", "It speaks h2c."))
        during = []
        self.docker.note = lambda _: during.append(self.served())
        self.apply({**BLOG, **WEB})
        self.assertIn("It speaks h2c.", self.status.message)
        self.assertEqual({host for served in during for host in served}, {"web.test"})


class GreetingTest(unittest.TestCase):
    def problem(self, declared, spoken, after_seconds=0):
        replies = {"http": b"HTTP/1.1 200", "https": b"TLS", "h2c": b"\0\0\0" + greeting.HTTP2_SETTINGS}

        def answer(_site, protocol, _pid, _address, seconds):
            return replies[protocol] if protocol == spoken and seconds >= after_seconds else b""

        with mock.patch.object(greeting, "_answer", answer):
            return greeting._problem(mock.Mock(protocol=declared), 1, "")

    def test_an_app_on_a_busy_vm_may_answer_late(self):
        for protocol in ("http", "https", "h2c"):
            self.assertEqual(self.problem(protocol, protocol, after_seconds=45), "")

    def test_another_protocol_is_named(self):
        self.assertIn("which speaks http.", self.problem("h2c", "http"))

    def test_silence_fails_all_but_plain_http(self):
        self.assertIn("does not answer", self.problem("https", None))
        self.assertEqual(self.problem("http", None), "")


class SlowProxyTest(SitesTest):
    """The proxy reads its file only when it has been asked about it once in vain."""

    def setUp(self):
        super().setUp()
        self.asked, self.taken, self.results, self.is_stuck = "", "", [], False
        self.patch("effects.probe.Probe.run", new=lambda probe: self.answer(probe._check.http_path))
        self.apply({**BLOG, **WEB})
        self.results.clear()

    def answer(self, path):
        if not path.startswith("/applied/"):
            return None
        if path == self.asked and not self.is_stuck:
            [self.taken] = [each.read_text() for each in self.folder.glob("routes/*/routes.yml")]
        self.asked = path
        self.now += 1
        return None if path in self.taken else Problem("it answered 404")

    def _publish(self, status, options, health):
        super()._publish(status, options, health)
        if status.is_result:
            self.results.append((status.state, self.taken))

    def states_while(self, text, is_there=True):
        return {state for state, routes in self.results if (text in routes) == is_there}

    def test_a_new_agent_reports_only_when_the_proxy_goes_by_its_rules(self):
        self.taken = self.taken.replace("/applied/", "/earlier/")
        self.routes_file().write_text(self.taken)
        self.restart_agent()
        self.assertEqual(self.pursue(), [])
        self.assertEqual(({each.state for each in self.statuses}, self.states_while("/earlier/")), ({"running"}, set()))

    def test_green_waits_until_a_removed_site_has_gone(self):
        self.apply(WEB)
        self.assertEqual((self.status.state, self.states_while("blog.test")), ("running", set()))

    def test_red_waits_until_the_old_routes_are_back(self):
        moved = {**BLOG, "web": site("web:1", domains=["new.test"])}
        self.apply({**moved, "worker": service(app("worker:1", CRASH), "web")})
        self.assertEqual((self.status.state, self.states_while("new.test")), ("failed", set()))

    def test_one_that_does_not_take_its_routes_is_named_until_it_does(self):
        self.taken, self.is_stuck = "", True
        self.restart_agent()
        self.until(lambda: self.results)
        self.pass_time(60)
        self.assertEqual({state for state, _ in self.results}, {"degraded"})
        self.assertIn("has not taken its new routes: it answered 404", self.status.message)
        self.is_stuck = False
        self.until(lambda: self.status.state == "running")

    def test_a_deploy_outlasts_a_proxy_that_is_too_busy_to_answer(self):
        answer, busy_until = self.answer, self.now + 45

        def answer_late(path):
            if not path.startswith("/applied/") or self.now >= busy_until:
                return answer(path)
            self.now += 5
            return Problem("it timed out")

        self.answer = answer_late
        self.apply({**BLOG, "web": site("web:2")})
        self.assertEqual((self.status.state, self.served()["web.test"]), ("running", "web2"))

    def test_a_deploy_fails_if_the_proxy_never_takes_its_routes(self):
        self.is_stuck = True
        self.interrupt("start web2", services={**BLOG, "web": site("web:2")})
        self.until(lambda: self.results)
        self.assertIn("has not taken its new routes", self.status.message)
        self.assertEqual((self.status.state, self.served()["web.test"]), ("failed", "web1"))

    def test_the_routes_that_are_written_again_and_again_cause_no_report(self):
        seen = len(self.statuses)
        self.pass_time(120)
        self.assertEqual({each.state for each in self.statuses[seen:]}, {"running"})


class SettingsTest(SitesTest):
    def test_a_change_replaces_the_proxy_and_no_site(self):
        self.apply({**BLOG, **WEB})
        self.assertEqual(self.apply({**BLOG, "web": site("web:1", accessLog=True)}), ["start traefik", "stop traefik"])
        self.assertEqual(self.served(), {"blog.test": "blog1", "web.test": "web1"})

    def test_after_a_failure_behind_a_new_proxy_the_old_one_never_leads_to_the_failed_copy(self):
        options = {"services": {"web": {"overlap": True}}}
        self.apply(WEB, options=options)
        during = []
        self.docker.note = lambda call: during.append((call, self.served()["web.test"]))
        self.apply(
            {"web": site("web:2", accessLog=True), "worker": service(app("worker:1", CRASH), "web")}, options=options
        )
        self.assertEqual({served for call, served in during if call.startswith("stop")}, {"web1"})
        self.assertEqual((self.status.state, self.running()), ("failed", ["traefik", "web1"]))

    def test_trust_ends_with_the_site_that_gave_it(self):
        self.apply({**BLOG, "web": site("web:1", trustedProxies=["10.0.0.0/8"])})
        self.assertIn("start traefik", self.apply(BLOG))
        self.assertEqual(self.vm.state.good.edition.settings, Proxy())

    def test_what_no_site_needs_any_more_is_no_reason_to_replace_it(self):
        anywhere = {"blog": site("blog:1", domains=[])}
        self.apply({**anywhere, "web": site("web:1", email="a@web.test", acmeDirectory="https://ca.test")})
        self.assertEqual(self.apply(anywhere), ["stop web1"])
        self.restart_agent()
        self.assertEqual(self.pursue(), [])
        self.assertIn("start traefik", self.apply({**anywhere, **WEB}))  # It needs the usual authority.

    def test_an_earlier_edition_stays_until_all_sites_are_deployed(self):
        self.apply({**BLOG, **WEB})
        self.docker.registry["traefik:v9"] = "later"
        with mock.patch.object(proxy, "IMAGE", "traefik:v9"):
            self.restart_agent()
            self.assertEqual(self.apply({**BLOG, "web": site("web:2")}), ["stop web1", "start web2"])
            self.assertIn("deploy all of its sites at once", self.status.warnings)
            self.assertIn("start later", self.apply({"blog": site("blog:2"), **WEB}))
            self.assertNotIn("deploy all of its sites at once", self.status.warnings)

    def test_settings_that_disagree_are_refused(self):
        with self.assertRaisesRegex(Failure, "must agree on the proxy's email"):
            parse(services={"blog": site("blog:1", email="a@b"), "web": site("web:1", email="c@d")})

    def test_a_check_comes_with_a_host_that_the_site_serves(self):
        def host_of(*domains):
            container = app("app:1", healthCheck={"http": {"port": 80}})
            own = parse(container, proxy={"port": 80, "domains": list(domains)}).services[""]
            return as_forwarded(own.main.health_check, own.site).headers["Host"]

        self.assertEqual([host_of("*.a.test", "b.test"), host_of("*.a.test")], ["b.test", "health-check.a.test"])


def issue(*names, days=90):
    """A chain that lacks its authority, and its key."""
    script = f"""set -e
        new_key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        openssl req -x509 $new_key -subj /CN=authority -keyout ca.key -out ca.pem
        openssl req $new_key -subj /CN=own -keyout key -out request
        echo 'subjectAltName={",".join(f"DNS:{name}" for name in names)}' >names
        openssl x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -days {days} -out chain"""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, check=True)
        return Path(folder, "chain").read_bytes(), Path(folder, "key").read_bytes()


def own(image="web:1", **settings):
    return {"web": site(image, certificate={"chain": {"secret": "chain"}, "key": {"secret": "key"}}, **settings)}


@unittest.skipUnless(shutil.which("openssl"), "it needs openssl")
class OwnCertificateTest(SitesTest):
    def setUp(self):
        real_time = time.time()
        super().setUp()
        self.now = real_time
        self.first = self.store_pair(*issue("web.test", "*.web.test"))

    def restart_agent(self):
        super().restart_agent()
        self.volumes.file_path.side_effect = lambda owner, name: self.run_folder / owner.fingerprint / name
        self.volumes.write_file.side_effect = lambda owner, name, content: host.write_file(
            self.volumes.file_path(owner, name), content
        )

    def store_pair(self, chain, key):
        for name, value in {"chain": chain, "key": key}.items():
            self.secrets.versions.setdefault(name, []).append(value)
        return chain.decode().strip()

    def chains(self):
        routes = json.loads(self.routes_file().read_text())
        return [each["certFile"] for each in routes["tls"]["certificates"]]

    def test_one_that_cannot_serve_is_refused_with_nothing_changed_until_it_is_mended(self):
        self.apply(own())
        faults = {
            "the key does not match": (issue("web.test")[0], issue("web.test")[1]),
            "certificate has expired": issue("web.test", days=-1),
            "does not cover web.test. It is for *.web.test.": issue("*.web.test"),
            "both have to be PEM": (b"hunter2-hunter2", issue("web.test")[1]),
        }
        for number, (problem, pair) in enumerate(faults.items()):
            with self.subTest(problem):
                self.store_pair(*pair)
                self.assertEqual(self.apply(own("web:2"), options={"drainSeconds": number}), [])
                self.assertIn(problem, self.status.message)
                self.assertEqual(self.chains(), [self.first])
        mended = self.store_pair(*issue("web.test"))
        self.apply(own("web:2"))
        self.assertEqual((self.status.state, self.chains()), ("running", [mended]))

    def test_it_has_to_cover_wildcards_and_redirects_too(self):
        self.apply(own(domains=["*.a.web.test", "web.test"], redirectFrom=["www.web.test", "old.test"]))
        self.assertIn("does not cover *.a.web.test, old.test.", self.status.message)

    def test_a_new_version_waits_for_a_deploy_of_its_service_that_holds(self):
        self.apply(own())
        second = self.store_pair(*issue("web.test"))
        self.apply({**own(), **BLOG})
        self.apply({**own("web:2"), "worker": service(app("worker:1", CRASH), "web")})
        self.reboot()
        self.pursue()
        self.assertEqual(self.chains(), [self.first])
        self.apply(own("web:2"))
        self.assertEqual(self.chains(), [second])

    def test_it_keeps_its_version_though_a_failing_service_is_made_anew_during_its_deploy(self):
        worker = {"worker": service(app("worker:1"))}
        self.apply(worker)
        self.docker.exits["worker1"] = 9
        self.change("worker1", status="exited", exit=9)
        self.step()
        slow = {"web": {**own()["web"], "containers": [app("web:1", settleSeconds=60)]}}
        self.apply({**worker, **slow})
        self.assertIn("remove worker1", self.docker.calls)
        self.store_pair(*issue("other.test"))
        self.reboot()
        self.pursue()
        self.assertEqual(self.chains(), [self.first])

    def test_a_new_agent_needs_no_secret_manager_and_a_boot_without_it_spares_the_other_sites(self):
        self.apply({**own(), **BLOG})
        self.secrets.versions.clear()
        self.restart_agent()
        self.assertEqual((self.pursue(), self.status.state, self.chains()), ([], "running", [self.first]))
        self.reboot()
        self.pursue()
        self.assertEqual(self.served(), {"blog.test": "blog1", "web.test": ""})

    def test_nothing_but_its_pem_blocks_reaches_the_routes(self):
        chain, key = issue("web.test")
        self.store_pair(b"subject={{ fail }}\n" + chain, key)
        self.apply(own())
        self.assertEqual(self.chains(), [chain.decode().strip()])

    def test_its_end_is_warned_of(self):
        self.apply(own())
        self.assertEqual(self.status.warnings, "")
        self.now += 75 * DAY
        self.pursue()
        self.assertIn("The certificate for web.test expires on", self.status.warnings)

    def test_the_authoritys_for_the_same_name_goes_when_the_proxy_next_starts(self):
        store = certificates.CERTIFICATES / proxy.store_name(Proxy())
        issued = [{"domain": {"main": name}} for name in ("web.test", "blog.test")]
        host.write_file(store, json.dumps({"acme": {"Certificates": issued}}).encode())
        self.apply({**WEB, **BLOG})
        self.apply({**own(), **BLOG})
        self.assertIn("still has the authority's certificate for web.test,", self.status.warnings)
        self.restart("_proxy")
        self.assertEqual(host.read_json(store)["acme"]["Certificates"], issued[1:])
