# Reads JSON by way of a flat form: one "path value" line for each leaf, as in "items.0.key user-data".
# Strings stay escaped in that form, so no value can break out of its line.

cat >"$work/json-flatten.awk" <<'AWK'
# @include json-flatten.awk
AWK
cat >"$work/json-unescape.awk" <<'AWK'
# @include json-unescape.awk
AWK

# Filter: JSON to the flat form. Fails unless the input is one whole object.
json_flatten() {
  # With these two escapes respelt, every quote left opens or closes a string and every backslash starts an escape.
  sed -e 's/\\\\/\\u005c/g' -e 's/\\"/\\u0022/g' | awk -f "$work/json-flatten.awk"
}

# json_value FILE PATH: one value of a flat file, as text. Empty if it is absent.
json_value() {
  awk -v path="$2" -f "$work/json-unescape.awk" <"$1"
}
