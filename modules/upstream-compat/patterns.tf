# Generated from the constructs by `npm run generate`. Do not edit.

# Regular expressions that are long, or used more than once.

locals {
  patterns = {
    among_disks      = "^/+mnt/+disks(/(\\.?[^/.][^/]*)?)*$"
    password_in_text = "(?i)(://[^\\s\"/:[]*:)(?:[0-9]+|(?:/|[0-9]*[^\\s\"/0-9])[^\\s\"]*)@|((^|[^a-z])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)|password)(=|\": *)[\"']?[^\\s\"'$/&;-]|(password|authorization) *[=:] *[\"']?[^\\s\"'$/&;-]|--([\\w-]+-)?((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)( |\",\")[\"']?[^\\s\"'$/&;-]|PRIVATE KEY-----"
    password_name    = "(?i)(^|[_.:[-])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)\\]?$|password$"
  }
}
