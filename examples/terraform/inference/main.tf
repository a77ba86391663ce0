# vLLM serving a small language model from one NVIDIA L4, with OpenAI's API on port 8000. The model is downloaded once,
# to a disk. The server has no login, so no firewall rule opens it to the internet. No GPU has run this example.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "inference" {
  source = "../../../modules/container-vm"

  name         = "inference"
  zone         = "us-central1-a"
  machine_type = "g2-standard-4" # comes with one L4
  gpu          = { driver_version = "latest" }
  boot_image   = "cos-cloud/cos-125-lts"
  external_ip  = true # a way to reach Docker Hub and Hugging Face
  disks        = { models = { size_gb = 50, deletion_protection = false } }

  container = {
    image        = "vllm/vllm-openai:v0.11.0"
    args         = ["--model", "Qwen/Qwen2.5-1.5B-Instruct"]
    volumes      = [{ mount_path = "/root/.cache", disk = { device_name = "models" } }]
    health_check = { http = { port = 8000, path = "/health" }, startup_seconds = 600 }
  }
}

output "url" {
  value = "http://${module.inference.internal_ip}:8000/v1"
}
