#!/bin/sh
# Prints a reply in JSON. Run: sh counts.sh 'protect * from'
# The header goes by standard input, where the machine's other users can't see the token.
printf 'Authorization: Bearer %s\n' "$HEADCOUNT_TOKEN" |
    curl --silent --show-error --fail-with-body --header @- --get \
        --data-urlencode "q=$1" --data k=3 "${HEADCOUNT_URL:-http://127.0.0.1:8470}/v1/top"
