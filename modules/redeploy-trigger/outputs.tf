# Generated from the constructs by `npm run generate`. Do not edit.

output "revision" {
  description = "The revision, once it runs: use it to wait for that."
  value       = [var.revision, null_resource.redeploy][0]
}
