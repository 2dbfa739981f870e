#!/bin/sh
# HAProxy's health check for a gateway. HAProxy names the server in the environment.
exec pg_isready --quiet --timeout 2 --host "$HAPROXY_SERVER_ADDR" --port "$HAPROXY_SERVER_PORT" --username weir
