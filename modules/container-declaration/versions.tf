# Generated from the constructs by `npm run generate`. Do not edit.

terraform {
  required_version = ">= 1.7"
}
