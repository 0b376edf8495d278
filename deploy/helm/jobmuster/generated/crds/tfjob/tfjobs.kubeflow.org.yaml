# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tfjobs.kubeflow.org}
spec:
  group: kubeflow.org
  names: {kind: TFJob, listKind: TFJobList, plural: tfjobs, singular: tfjob}
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: '.status.conditions[-1:].type', name: State, type: string}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            properties:
              name: {maxLength: 63, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$', type: string}
            type: object
          spec:
            properties:
              enableDynamicWorker: {type: boolean}
              runPolicy:
                properties:
                  activeDeadlineSeconds: {format: int64, minimum: 0, type: integer}
                  backoffLimit: {format: int32, minimum: 0, type: integer}
                  cleanPodPolicy: {pattern: '^(?i)(None|Running|All)?$', type: string}
                  managedBy:
                    enum: [kubeflow.org/training-operator, kueue.x-k8s.io/multikueue]
                    type: string
                    x-kubernetes-validations:
                    - {message: cannot be changed, rule: self == oldSelf}
                  schedulingPolicy:
                    properties:
                      minAvailable: {format: int32, type: integer}
                      minResources:
                        additionalProperties:
                          anyOf:
                          - {type: integer}
                          - {type: string}
                          pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                          x-kubernetes-int-or-string: true
                        type: object
                      priorityClass: {type: string}
                      queue:
                        type: string
                        x-kubernetes-validations:
                        - {message: cannot be changed, rule: self == oldSelf}
                      scheduleTimeoutSeconds: {format: int32, type: integer}
                    type: object
                  suspend: {default: false, type: boolean}
                  ttlSecondsAfterFinished: {format: int32, minimum: 0, type: integer}
                type: object
              successPolicy: {type: string}
              tfReplicaSpecs:
                additionalProperties:
                  properties:
                    replicas: {format: int32, maximum: 20000, minimum: 0, type: integer}
                    restartPolicy:
                      enum: ['', Never, OnFailure, Always, ExitCode]
                      type: string
                    template:
                      properties:
                        metadata:
                          properties:
                            annotations:
                              additionalProperties: {type: string}
                              type: object
                            finalizers:
                              items: {type: string}
                              type: array
                            labels:
                              additionalProperties: {type: string}
                              type: object
                            name: {type: string}
                            namespace: {type: string}
                          type: object
                        spec:
                          properties:
                            activeDeadlineSeconds: {type: integer}
                            affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            automountServiceAccountToken: {type: boolean}
                            containers:
                              items:
                                properties:
                                  args:
                                    items: {type: string}
                                    type: array
                                  command:
                                    items: {type: string}
                                    type: array
                                  env:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  envFrom:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  image: {minLength: 1, type: string}
                                  imagePullPolicy: {type: string}
                                  lifecycle: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  livenessProbe: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  name: {maxLength: 63, minLength: 1, type: string}
                                  ports:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  readinessProbe: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  resizePolicy:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  restartPolicy: {type: string}
                                  restartPolicyRules:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  startupProbe: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                  stdin: {type: boolean}
                                  stdinOnce: {type: boolean}
                                  terminationMessagePath: {type: string}
                                  terminationMessagePolicy: {type: string}
                                  tty: {type: boolean}
                                  volumeDevices:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  volumeMounts:
                                    items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                                    type: array
                                  workingDir: {type: string}
                                required: [name, image]
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                            dnsConfig: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            dnsPolicy: {type: string}
                            enableServiceLinks: {type: boolean}
                            ephemeralContainers:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            evictionResponders:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            hostAliases:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            hostIPC: {type: boolean}
                            hostNetwork: {type: boolean}
                            hostPID: {type: boolean}
                            hostUsers: {type: boolean}
                            hostname: {type: string}
                            hostnameOverride: {type: string}
                            imagePullSecrets:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            initContainers:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            nodeName: {type: string}
                            nodeSelector: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            os: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            overhead: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            preemptionPolicy: {type: string}
                            priority: {type: integer}
                            priorityClassName: {type: string}
                            readinessGates:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            resourceClaims:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            resources: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            restartPolicy: {type: string}
                            runtimeClassName: {type: string}
                            schedulerName: {type: string}
                            schedulingGates:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            schedulingGroup: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            securityContext: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            serviceAccount: {type: string}
                            serviceAccountName: {type: string}
                            setHostnameAsFQDN: {type: boolean}
                            shareProcessNamespace: {type: boolean}
                            subdomain: {type: string}
                            terminationGracePeriodSeconds: {type: integer}
                            tolerations:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            topologySpreadConstraints:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                            volumes:
                              items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                              type: array
                          required: [containers]
                          type: object
                      required: [spec]
                      type: object
                      x-kubernetes-validations:
                      - {message: must include a container named tensorflow, rule: 'self.spec.containers.exists(c,
                          c.name == "tensorflow")'}
                  required: [template]
                  type: object
                maxProperties: 16
                minProperties: 1
                type: object
                x-kubernetes-validations:
                - {message: may have at most 20000 replicas in all, rule: 'self.map(role, self[role].?replicas.orValue(1)).sum()
                    <= 20000'}
            required: [tfReplicaSpecs]
            type: object
            x-kubernetes-validations:
            - {message: 'tfReplicaSpecs may have a Chief or a Master, not both', rule: '!(''Chief'' in
                self.tfReplicaSpecs && ''Master'' in self.tfReplicaSpecs)'}
            - {message: runPolicy.managedBy cannot be changed, rule: 'self.?runPolicy.?managedBy.hasValue()
                == oldSelf.?runPolicy.?managedBy.hasValue()'}
          status:
            properties:
              completionTime: {format: date-time, type: string}
              conditions:
                items:
                  properties:
                    lastTransitionTime: {format: date-time, type: string}
                    lastUpdateTime: {format: date-time, type: string}
                    message: {type: string}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
                  required: [type, status]
                  type: object
                type: array
              lastReconcileTime: {format: date-time, type: string}
              replicaStatuses:
                additionalProperties:
                  properties:
                    active: {format: int32, type: integer}
                    failed: {format: int32, type: integer}
                    labelSelector: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    selector: {type: string}
                    succeeded: {format: int32, type: integer}
                  type: object
                type: object
              startTime: {format: date-time, type: string}
            type: object
        required: [spec]
        type: object
        x-kubernetes-validations:
        - {message: 'metadata.name is too long: each <name>-<replica type>-<index> names a service, and
            may have at most 63 characters', optionalOldSelf: true, rule: 'oldSelf.hasValue() || self.spec.tfReplicaSpecs.all(role,
            self.spec.tfReplicaSpecs[role].?replicas.orValue(1) == 0 || size(self.metadata.name) + size(role)
            + 2 + (self.spec.tfReplicaSpecs[role].?replicas.orValue(1) <= 10 ? 1 : self.spec.tfReplicaSpecs[role].?replicas.orValue(1)
            <= 100 ? 2 : self.spec.tfReplicaSpecs[role].?replicas.orValue(1) <= 1000 ? 3 : self.spec.tfReplicaSpecs[role].?replicas.orValue(1)
            <= 10000 ? 4 : 5) <= 63)'}
    served: true
    storage: true
    subresources:
      status: {}
