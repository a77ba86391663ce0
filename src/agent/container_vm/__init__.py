"""The agent: runs the containers that a VM's metadata declares, and reports what became of them."""
