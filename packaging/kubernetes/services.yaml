# Untested on a real cluster.
apiVersion: v1
kind: Service
metadata:
  name: settle-members
spec:
  clusterIP: None
  # Members must find each other before any of them can be ready.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: settle}
  ports:
    - {name: members, port: 10912}
    - {name: http, port: 9800} # For scraping each member.
---
# For clients. Any member will do, since it relays to the leader.
apiVersion: v1
kind: Service
metadata:
  name: settle
spec:
  selector: {app.kubernetes.io/name: settle}
  ports:
    - {name: grpc, port: 8081}
    - {name: http, port: 9800}
    - {name: name-server, port: 9876}
    - {name: broker-vip, port: 10909}
    - {name: broker, port: 10911}
