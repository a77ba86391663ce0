import unittest

from container_vm import health, images
from container_vm.docker import DockerError, unframe
from container_vm.errors import Failure
from container_vm.redaction import Redactor
from container_vm.reference import Reference


class RedactionTest(unittest.TestCase):
    def test_hides_long_env_values_and_any_secret(self):
        redactor = Redactor(["short", "long enough"])
        redactor.add_secret(b"pin\n")
        self.assertEqual(redactor.text("short, long enough, pin"), "short, [redacted], [redacted]")

    def test_hides_a_value_line_by_line_and_inside_json(self):
        redactor = Redactor()
        redactor.add_secret(b'{\n  first "line"\n  second\n}')
        self.assertEqual(redactor.text('{ second } "first \\"line\\""'), '{ [redacted] } "[redacted]"')

    def test_values_that_overlap_leave_nothing_showing(self):
        self.assertEqual(Redactor(["abcdefgh", "efghijkl"]).text("<abcdefghijkl>"), "<[redacted]>")

    def test_logs_are_redacted_before_they_are_cut(self):
        logs = Redactor(["s" * 50]).failure(Failure("final", "", "s" * 50 + "." * 3995)).logs
        self.assertEqual(logs, "cted]" + "." * 3995)


class PullErrorTest(unittest.TestCase):
    def test_kinds_and_advice(self):
        own, hub = "us-docker.pkg.dev/p/timeout/app:1", "team/denied:1"
        cases = [
            (own, f"manifest for {own} not found: manifest unknown", "missing", "Push the image"),
            (hub, f'failed to resolve reference "docker.io/{hub}": not found', "missing", "Push the image"),
            (own, "no matching manifest for linux/arm64 in the manifest list entries", "missing", "Push the image"),
            (own, 'denied: Permission "downloadArtifacts" denied', "transient", "roles/artifactregistry.reader"),
            (own, "unexpected status from HEAD request to https://x/v2/: 403 Forbidden", "transient", "scope"),
            (hub, "pull access denied, repository does not exist", "missing", "registryCredentials"),
            (own, 'Get "https://x/v2/": dial tcp 1.2.3.4:443: i/o timeout', "transient", "or Private Google Access"),
            (hub, "request canceled (Client.Timeout exceeded)", "transient", "external IP or Cloud NAT"),
            (hub, 'Get "https://x/v2/": EOF', "transient", "cannot reach docker.io"),
            (hub, "write /var/lib/docker/tmp/x: no space left on device", "transient", "boot disk is full"),
            (hub, "toomanyrequests: slow down", "transient", "slow down"),
        ]
        for image, reason, kind, advice in cases:
            with self.subTest(reason):
                failure = images.explain(Reference.parse(image), DockerError(500, reason), False)
                self.assertEqual(failure.kind, kind)
                self.assertIn(advice, failure.message)


class DockerTest(unittest.TestCase):
    def test_output_with_and_without_a_tty(self):
        self.assertEqual(unframe(b"\1\0\0\0\0\0\0\4out\n\2\0\0\0\0\0\0\4err\n"), "out\nerr\n")
        self.assertEqual(unframe(b"out\r\nerr\r\n"), "out\nerr\n")

    def test_an_images_health_check_gets_the_time_that_docker_would_give_it(self):
        check = health.of_image({"Config": {"Healthcheck": {"Test": ["CMD-SHELL", "ok"], "StartPeriod": 10**10}}})
        self.assertEqual((check.command, round(check.startup_seconds)), (["/bin/sh", "-c", "ok"], 100))
        self.assertIsNone(health.of_image({"Config": {"Healthcheck": {"Test": ["NONE"]}}}))
