# Generated from the constructs by `npm run generate`. Do not edit.

# Regular expressions that are long, or used more than once.

locals {
  patterns = {
    among_disks       = "^/+mnt/+disks(/(\\.?[^/.][^/]*)?)*$"
    artifact_registry = "^([a-z0-9-]+)-docker\\.pkg\\.dev/([^/.]+|[^/]+/[^/]+)/([^/]+)/([^:@]+)(?::([^@]+))?$"
    digest            = "^(?:sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$"
    holds_no_data     = "^/+(run|var/run|tmp|dev|proc|sys)(/(\\.?[^/.][^/]*)?)*$|\\.sock(et)?$"
    password_in_text  = "(?i)(://[^\\s\"/:[]*:)(?:[0-9]+|(?:/|[0-9]*[^\\s\"/0-9])[^\\s\"]*)@|((^|[^a-z])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)|password)(=|\": *)[\"']?[^\\s\"'$/&;-]|(password|authorization) *[=:] *[\"']?[^\\s\"'$/&;-]|--([\\w-]+-)?((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)( |\",\")[\"']?[^\\s\"'$/&;-]|PRIVATE KEY-----"
    password_name     = "(?i)(^|[_.:[-])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)\\]?$|password$"
    regional_secret   = "^(?:projects/([^/]+)/)?locations/([^/]+)/secrets/([^/]+)$"
  }
}
