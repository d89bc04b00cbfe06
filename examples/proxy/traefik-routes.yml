# Lets a request reach the service on port 9000 only when Commons allows it on
# the resource "deploy". Start it with:
#   traefik --entrypoints.web.address=127.0.0.1:8080 --providers.file.filename=traefik-routes.yml
http:
  routers:
    # Authorization is the service's own only where our token came in Commons-Token.
    own-authorization:
      rule: HeaderRegexp(`Commons-Token`, `.+`)
      priority: 2
      middlewares: [commons, drop-token]
      service: deploy
    our-authorization:
      rule: PathPrefix(`/`)
      priority: 1
      middlewares: [commons, drop-token, drop-authorization]
      service: deploy
    # Traefik does not show Upgrade to the gate, which would take an upgrade for a read.
    own-authorization-upgrade:
      rule: HeaderRegexp(`Upgrade`, `.+`) && HeaderRegexp(`Commons-Token`, `.+`)
      priority: 4
      middlewares: [mark-upgrade, commons, drop-token]
      service: deploy
    our-authorization-upgrade:
      rule: HeaderRegexp(`Upgrade`, `.+`)
      priority: 3
      middlewares: [mark-upgrade, commons, drop-token, drop-authorization]
      service: deploy

  middlewares:
    commons:
      forwardAuth:
        address: http://127.0.0.1:7420/v1/gate/deploy
        # So that Traefik sets X-Forwarded-Method, over any that the client sent.
        trustForwardHeader: false
        # Do not set authRequestHeaders: the gate must see a look-alike such as Commons_Principal to refuse it.
        authResponseHeaders: [Commons-Principal, Commons-Lease, Commons-Proposal]
    mark-upgrade:
      headers:
        customRequestHeaders: { X-Forwarded-Upgrade: "yes" }
    drop-token:
      headers:
        customRequestHeaders: { Commons-Token: "" }
    drop-authorization:
      headers:
        customRequestHeaders: { Authorization: "" }

  services:
    deploy:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:9000
