# Generated from the constructs by `npm run generate`. Do not edit.

locals {
  declaration = {
    # A declaration leaves these out. The agent has the defaults.
    omitted_proxy_image = "traefik:v3.7.1"
    lets_encrypt        = "https://acme-v02.api.letsencrypt.org/directory"

    # These hold for all of the proxy's sites.
    proxy_wide = ["trustedProxies", "accessLog", "email", "image", "acmeDirectory", "acmeCaCertificate"]

    # Only the agent acts on these, so a change to them restarts nothing.
    agent_side_fields = ["healthCheck", "settleSeconds", "stopGracePeriodSeconds", "registryCredentials"]

    # The fields that may hold text, and where each is in a declaration.
    text_fields = {
      name                 = "name"
      image                = "image"
      command              = "command"
      args                 = "args"
      env                  = "env"
      env_file             = "env"
      secrets              = "secrets"
      files                = "files"
      volumes              = "volumeMounts"
      health_check         = "healthCheck"
      stop_signal          = "stopSignal"
      registry_credentials = "registryCredentials"
      user                 = "user"
      extra_groups         = "extraGroups"
      working_directory    = "workingDirectory"
      add_capabilities     = "addCapabilities"
      drop_capabilities    = "dropCapabilities"
      devices              = "devices"
      ulimits              = "ulimits"
      sysctls              = "sysctls"
      extra_hosts          = "extraHosts"
      labels               = "labels"
      logging              = "logging"
      protocol             = "protocol"
      domains              = "domains"
      path_prefix          = "pathPrefix"
      redirect_from        = "redirectFrom"
      certificate          = "certificate"
      trusted_proxies      = "trustedProxies"
      email                = "email"
      acme_directory       = "acmeDirectory"
      acme_ca_certificate  = "acmeCaCertificate"
    }
  }

  passwords = {
    # What looks like a password.
    name    = "(?i)(^|[_.:[-])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)\\]?$|password$"
    in_text = "(?i)(://[^\\s\"/:[]*:)(?:[0-9]+|(?:/|[0-9]*[^\\s\"/0-9])[^\\s\"]*)@|((^|[^a-z])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)|password)(=|\": *)[\"']?[^\\s\"'$/&;-]|(password|authorization) *[=:] *[\"']?[^\\s\"'$/&;-]|--([\\w-]+-)?((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)( |\",\")[\"']?[^\\s\"'$/&;-]|PRIVATE KEY-----"
    in_json = "(?i)(://[^\\s\"/:[]*:)(?:[0-9]+|(?:/|[0-9]*[^\\s\"/0-9])[^\\s\"]*)@|((^|[^a-z]|\\\\[nrt])((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)\\]?|password)(=[\"']?[^\\s\"'$/&;-]|\\\\?\":)|(password|authorization) *[=:] *[\"']?[^\\s\"'$/&;-]|--([\\w-]+-)?((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?)( [\"']?[^\\s\"'$/&;-]|\",\")|PRIVATE KEY-----"
  }

  env_grammar = {
    # One line of a .env file, and the names of the pattern's groups.
    line         = "([ \\t\\r]*(?:((?:export[ \\t]+)?([\\w.\\[\\]-]+)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|([^ \\t\\r\\n\\xa0'\"\\x60‘’“”„][^ \\t\\r\\n\\xa0]*(?:[ \\t]+[^ \\t\\r\\n\\xa0#][^ \\t\\r\\n\\xa0]*)*)))?))(?:[ \\t]+#[^\\n]*|[ \\t\\r]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)"
    parts        = ["line", "entry", "name", "single_quoted", "double_quoted", "unquoted", "malformed"]
    quoted_piece = "\\\\[\\s\\S]|[^\\\\]+"
    escapes      = { "\\n" = "\n", "\\r" = "\r", "\\t" = "\t", "\\\"" = "\"", "\\\\" = "\\" }

    # What is malformed, or would give another value under Docker Compose.
    rules = [
      {
        part    = "line"
        pattern = "^[ \\t\\r]*[^ \\t\\r][^\\r]*\\r[ \\t\\r\\n]*[^ \\t\\r\\n]"
        problem = "Compose would not take a carriage return here for a line end; save the file with LF line ends"
      },
      {
        part    = "malformed"
        pattern = "\\xa0"
        problem = "the line has a no-break space; type a plain one, or quote the value"
      },
      {
        part    = "malformed"
        pattern = "^[ \\t\\r]*(?:export[ \\t]+)?[\\w.\\[\\]-]+[ \\t]*:[\\w.[\\]:-]+[ \\t]*[=:]"
        problem = "Compose would end the name at its first \":\"; move the variable to env"
      },
      {
        part    = "malformed"
        pattern = "^[ \\t\\r]*(?:export[ \\t]+)?[\\w.\\[\\]-]+[ \\t]*[=:][ \\t]*`"
        problem = "Compose would keep the backticks; write the value in single quotes, with \\' for a quote and no other escape, or move it to env"
      },
      {
        part    = "malformed"
        pattern = "^[ \\t\\r]*(?:export[ \\t]+)?[\\w.\\[\\]-]+[ \\t]*(=|:[ \\t])[ \\t]*['\"]"
        problem = "the value's quote is never closed, or text follows it; end the line with the quote or a \" #\" comment"
      },
      {
        part    = "malformed"
        pattern = "^[ \\t\\r]*(?:export[ \\t]+)?[\\w.\\[\\]-]+[ \\t]*(=|:[ \\t])"
        problem = "the value starts with a curly quote; put it in straight single or double quotes"
      },
      {
        part    = "malformed"
        pattern = "=|:[ \\t]"
        problem = "the name is not valid; use letters, digits, \"_\", \".\", \"-\" or square brackets"
      },
      {
        part    = "malformed"
        pattern = "^"
        problem = "the line has no \"=\"; write NAME=value, and quote a value that spans lines"
      },
      {
        part    = "entry"
        pattern = "^export[ \\t]+[=:]"
        problem = "Compose would find no name after \"export\"; remove the space that follows it"
      },
      {
        part    = "line"
        pattern = "^[^=:#]*[=:][ \\t]+#"
        problem = "Compose would take the \"#\" for the start of the value; write \"\" before a comment, or quote the value"
      },
      {
        part    = "line"
        pattern = "^[^=:#]*[=:][ \\t]*[^ \\t'\"]([^ ]| +[^ #])* *\\t#"
        problem = "Compose would take a \"#\" after a tab for part of the value; put a space before the \"#\""
      },
      {
        part    = "unquoted"
        pattern = "\\$[A-Za-zſ_{$]"
        problem = "Compose would expand or unescape a \"$\" here; to keep the \"$\", write the value in single quotes, with \\' for a quote and no other escape, or move it to env"
      },
      {
        part    = "double_quoted"
        pattern = "\\$[A-Za-zſ_{$]|(^|[^\\\\])(\\\\\\\\)*\\\\\\$"
        problem = "Compose would expand or unescape a \"$\" here; to keep the \"$\", write the value in single quotes, with \\' for a quote and no other escape, or move it to env"
      },
      {
        part    = "double_quoted"
        pattern = "(^|[^\\\\])(\\\\\\\\)*\\\\[abfv0]"
        problem = "Compose would read \\a, \\b, \\f, \\v or \\0 as an escape; to keep the backslash, double it"
      },
      {
        part    = "single_quoted"
        pattern = "(^|[^\\\\])(\\\\\\\\)*(\\\\$|')"
        problem = "Compose would end the value elsewhere, for a backslash before a quote; use double quotes and double each backslash that belongs to the value, or move it to env"
      },
      {
        part    = "unquoted"
        pattern = "^[\\v\\f\\x85]|[\\v\\f\\x85  - \u2028\u2029  　]$"
        problem = "Compose would drop an unusual space at the value's start or end; to keep it, write the value in single quotes, with \\' for a quote and no other escape, or move it to env"
      },
    ]
    not_nfc = "Terraform would normalise the value to Unicode NFC, and Compose would not; save the file in NFC"
  }
}
