# Lets a request reach the service on port 9000 only when Commons allows it on
# the resource "deploy". Start it with: envoy -c envoy.yaml
static_resources:
  listeners:
    - address:
        socket_address: { address: 127.0.0.1, port_value: 8080 }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: deploy
                route_config:
                  virtual_hosts:
                    - name: deploy
                      domains: ["*"]
                      routes:
                        # Authorization is the service's own only where our token came in Commons-Token.
                        - match:
                            prefix: /
                            headers:
                              - name: commons-token
                                string_match: { prefix: cmn_ }
                          request_headers_to_remove: [commons-token]
                          route: { cluster: deploy }
                        - match: { prefix: / }
                          request_headers_to_remove: [commons-token, authorization]
                          route: { cluster: deploy }
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      failure_mode_allow: false
                      # Envoy always sends Authorization too. The gate looks for signs of an upgrade or
                      # of another method or path, and refuses a look-alike such as Commons_Principal.
                      allowed_headers:
                        patterns:
                          - prefix: commons
                          - exact: upgrade
                          - prefix: sec-websocket-
                          - safe_regex: { regex: "x.(http.method|http.method.override|method.override|original.url|rewrite.url)" }
                      http_service:
                        server_uri: { uri: "http://127.0.0.1:7420", cluster: commons, timeout: 5s }
                        path_prefix: /v1/gate/deploy
                        authorization_request:
                          headers_to_add:
                            - { key: x-forwarded-method, value: "%REQ(:METHOD)%" }
                        authorization_response:
                          allowed_upstream_headers:
                            patterns:
                              - exact: commons-principal
                              - exact: commons-lease
                              - exact: commons-proposal
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: commons
      load_assignment:
        cluster_name: commons
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 7420 } } }
    - name: deploy
      load_assignment:
        cluster_name: deploy
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 9000 } } }
