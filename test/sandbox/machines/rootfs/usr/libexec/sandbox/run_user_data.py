"""Runs the VM's user data at each boot, with cloud-init's own parser, handlers and merging rules.

Of a cloud-config it knows bootcmd, write_files and runcmd.
"""

import logging
import subprocess
from pathlib import Path

USER_DATA = Path("/var/lib/cloud/user-data")


def run(user_data: bytes) -> None:
    # These take a while to load, and many VMs have no user data.
    from cloudinit import handlers, helpers, subp, util
    from cloudinit.config.cc_write_files import write_files
    from cloudinit.handlers.cloud_config import CloudConfigPartHandler
    from cloudinit.handlers.shell_script import ShellScriptPartHandler
    from cloudinit.settings import PER_INSTANCE
    from cloudinit.user_data import UserDataProcessor

    paths = helpers.Paths({})
    paths.get_ipath = paths.get_ipath_cur
    part_handlers = [CloudConfigPartHandler(paths), ShellScriptPartHandler(paths)]
    by_type = helpers.ContentHandlers()
    for handler in part_handlers:
        by_type.register(handler)
        handlers.call_begin(handler, None, PER_INSTANCE)
    state = {"handlers": by_type, "frequency": PER_INSTANCE, "data": None, "handlercount": 0, "excluded": []}
    handlers.walk(UserDataProcessor(paths).process(user_data), handlers.walker_callback, state)
    for handler in part_handlers:
        handlers.call_end(handler, None, PER_INSTANCE)

    config = util.read_conf(paths.get_ipath("cloud_config"))
    scripts = paths.get_ipath("scripts")
    if "bootcmd" in config:
        subprocess.run(["sh", "-c", util.shellify(config["bootcmd"])], check=False)
    if "write_files" in config:
        write_files("write_files", config["write_files"], "root:root")
    if "runcmd" in config:
        util.write_file(f"{scripts}/runcmd", util.shellify(config["runcmd"]), 0o700)
    subp.runparts(scripts)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    fetch = subprocess.run(["sh", "/usr/libexec/sandbox/get-attribute.sh", "user-data", USER_DATA], check=False)
    if fetch.returncode == 0:
        run(USER_DATA.read_bytes())
