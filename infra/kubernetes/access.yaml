# Lets a Spark driver start its executors, in this namespace only.
apiVersion: v1
kind: ServiceAccount
metadata: { name: roomlens, namespace: roomlens }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: spark-driver, namespace: roomlens }
rules:
  - apiGroups: [""]
    resources: [pods, configmaps, services, persistentvolumeclaims]
    verbs: [create, get, list, watch, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: spark-driver, namespace: roomlens }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: spark-driver }
subjects: [{ kind: ServiceAccount, name: roomlens, namespace: roomlens }]
