#!/bin/sh
# What the app does on request, at /cgi-bin/$KEY?ERRAND.
printf 'Content-Type: text/plain\r\n\r\n'

case $QUERY_STRING in
  log) echo "a line that was asked for" >&2 ;;
  call-neighbours)
    for name in app back; do
      echo "$name $(awk -v name=$name '$2 == name { print $1 }' /etc/hosts) $(timeout 4 wget -q -O - "http://$name:$PORT/$KEY")"
    done
    ;;
  write-guest-attribute)
    # busybox's wget cannot PUT. The pause keeps the connection open for the answer, whose status this prints.
    {
      printf '%s\r\n' 'PUT /computeMetadata/v1/instance/guest-attributes/acceptance/written HTTP/1.1' \
        'Host: metadata.google.internal' 'Metadata-Flavor: Google' 'Connection: close' 'Content-Length: 1' ''
      printf 1
      sleep 1
    } | nc -w 3 metadata.google.internal 80 | head -n 1 | cut -d ' ' -f 2
    ;;
esac
