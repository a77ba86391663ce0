"""How often the proxy is made to ask for a certificate that it does not get."""

import json
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from container_vm.spec.model import Proxy
from container_vm.spec.proxy import store_name
from container_vm.system import certificates, host

DOMAIN = "shop.example.com"
PROXY = Proxy()
MINUTE, HOUR, DAY = 60, 3600, 86_400


class BackOffTest(unittest.TestCase):
    """The module keeps nothing in memory, so each call is as good as one by a new agent."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder, self.now = Path(folder.name), 1_800_000_000
        for patch in (
            mock.patch.object(certificates, "CERTIFICATES", self.folder),
            mock.patch("time.time", lambda: self.now),
            mock.patch("os.fsync", lambda _: None),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def tries_within(self, seconds, step, before_each=lambda: None):
        count = 0
        for _ in range(seconds // step):
            before_each()
            count += DOMAIN in certificates.orders(PROXY, [DOMAIN])
            self.now += step
        return count

    def test_it_asks_every_15_minutes_at_first_and_once_a_day_in_the_end(self):
        self.assertEqual(self.tries_within(HOUR, MINUTE), 4)
        self.assertLess(self.tries_within(30 * DAY, HOUR), 110)
        self.assertEqual(self.tries_within(10 * DAY, HOUR), 10)

    def test_an_order_stays_long_enough_to_be_read_and_is_one_try(self):
        first = certificates.orders(PROXY, [DOMAIN])
        self.now += 5
        self.assertEqual([first, certificates.orders(PROXY, [DOMAIN])], [{DOMAIN: 1}] * 2)

    def test_a_deploy_or_a_restart_brings_one_try_forward(self):
        self.tries_within(30 * DAY, DAY)
        certificates.orders(PROXY, [DOMAIN])
        self.now += MINUTE
        certificates.hurry(PROXY, [DOMAIN])
        self.assertEqual(self.tries_within(HOUR, MINUTE), 1)

    def test_deploys_without_end_come_down_to_what_is_forgiven(self):
        def hurry():
            certificates.hurry(PROXY, [DOMAIN])

        self.assertLess(self.tries_within(20 * DAY, HOUR, hurry), 330)
        self.assertEqual(self.tries_within(10 * DAY, HOUR, hurry), 10)

    def test_a_certificate_ends_the_count(self):
        self.tries_within(30 * DAY, DAY)
        store = self.folder / store_name(PROXY)
        store.write_text(json.dumps({"acme": {"Certificates": [{"domain": {"main": DOMAIN}}]}}))
        self.assertEqual(certificates.orders(PROXY, [DOMAIN]), {DOMAIN: 0})
        store.unlink()
        self.assertEqual(self.tries_within(HOUR, MINUTE), 4)

    def test_no_try_is_made_that_cannot_be_written_down(self):
        with mock.patch.object(host, "write_file", side_effect=OSError):
            self.assertEqual(self.tries_within(HOUR, MINUTE), 0)
