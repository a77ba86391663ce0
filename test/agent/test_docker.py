import http.server
import json
import socketserver
import tempfile
import threading
import unittest
from unittest import mock

from container_vm.spec.reference import Reference
from container_vm.system.docker import Connection, Docker, DockerDown, DockerError

VERSION = json.dumps({"MinAPIVersion": "1.12", "ApiVersion": "1.41"})
STARTING = json.dumps({"Running": True, "Pid": 0, "ExitCode": None})
RUNNING = json.dumps({"Running": True, "Pid": 7, "ExitCode": None})
ENDED = json.dumps({"Running": False, "Pid": 7, "ExitCode": 0})


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        self.server.paths.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.replies.pop(0).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


class DockerTest(unittest.TestCase):
    def serve(self, *replies):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        server = socketserver.UnixStreamServer(f"{folder.name}/socket", Handler)
        server.replies, server.paths = list(replies), []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        patch = mock.patch("container_vm.system.docker.SOCKET", server.server_address)
        patch.start()
        self.addCleanup(patch.stop)
        return server.paths

    def pull(self, stream):
        self.serve(VERSION, stream)
        Docker().pull(Reference.parse("app"), {}, Connection(10), lambda: None)

    def test_speaks_the_version_nearest_to_the_first_with_recursive_read_only_mounts(self):
        cases = [
            ("1.12", "1.41", "1.41"),
            ("1.24", "1.51", "1.44"),
            ("1.44", "1.52", "1.44"),
            ("1.100", "1.101", "1.100"),
        ]
        for oldest, newest, spoken in cases:
            paths = self.serve(json.dumps({"MinAPIVersion": oldest, "ApiVersion": newest}), "[]")
            Docker().containers()
            self.assertEqual(paths, ["/version", f"/v{spoken}/containers/json?all=1"])

    def test_an_error_in_the_middle_of_a_pull_fails_it(self):
        for error in ('{"error": "unexpected EOF"}', '{"errorDetail": {"message": "unexpected EOF"}}'):
            with self.assertRaisesRegex(DockerError, "unexpected EOF"):
                self.pull(f'{{"status": "Downloading"}}\r\n{error}\r\n')

    def test_so_does_a_stream_that_breaks_off(self):
        with self.assertRaises(DockerDown):
            self.pull('{"status": "Downl')

    def test_logs_leave_out_a_first_line_that_may_have_lost_its_start(self):
        self.serve(VERSION, "first\n" * 3, "half of a secret\n" + "line\n" * 99)
        docker = Docker()
        self.assertEqual([docker.logs("short"), docker.logs("long")], ["first\n" * 3, "line\n" * 99])

    def execute(self, *states):
        """With a timeout of 5 s, on a VM so busy that each look at the command takes a second."""
        self.serve(VERSION, '{"Id": "run"}', "ready\n", *states)
        with mock.patch("container_vm.system.docker.time") as clock, mock.patch(
            "container_vm.system.docker_output.time", clock
        ), mock.patch("container_vm.system.processes.kill_command") as kill:
            clock.monotonic.side_effect = lambda: clock.sleep.call_count
            return Docker().execute("db", ["pg_isready"], 5), kill.call_args

    def test_the_time_that_a_command_takes_to_start_does_not_count(self):
        self.assertEqual(self.execute(*[STARTING] * 20, *[RUNNING] * 5, ENDED), ((0, "ready\n"), None))

    def test_one_that_then_takes_too_long_is_killed(self):
        self.assertEqual(self.execute(*[STARTING] * 20, *[RUNNING] * 8), ((None, "ready\n"), mock.call("db", 7)))

    def test_one_that_never_starts_is_given_up(self):
        with self.assertRaisesRegex(DockerError, "did not start the command within 30 s"):
            self.execute(*[STARTING] * 40)
