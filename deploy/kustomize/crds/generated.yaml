# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations: {api-approved.kubernetes.io: 'https://github.com/kubernetes-sigs/application/pull/2'}
  name: applications.app.k8s.io
spec:
  group: app.k8s.io
  names:
    categories: [all]
    kind: Application
    listKind: ApplicationList
    plural: applications
    shortNames: [app]
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: .spec.descriptor.type, name: Type, type: string}
    - {jsonPath: .spec.descriptor.version, name: Version, type: string}
    - {jsonPath: .spec.addOwnerRef, name: Owner, type: boolean}
    - {jsonPath: .status.componentsReady, name: Ready, type: string}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            properties:
              addOwnerRef: {type: boolean}
              assemblyPhase: {type: string}
              componentKinds:
                items:
                  properties:
                    group: {type: string}
                    kind: {type: string}
                  required: [group, kind]
                  type: object
                type: array
              descriptor:
                properties:
                  description: {type: string}
                  icons:
                    items:
                      properties:
                        size: {type: string}
                        src: {type: string}
                        type: {type: string}
                      required: [src]
                      type: object
                    type: array
                  keywords:
                    items: {type: string}
                    type: array
                  links:
                    items:
                      properties:
                        description: {type: string}
                        url: {type: string}
                      type: object
                    type: array
                  maintainers:
                    items:
                      properties:
                        email: {type: string}
                        name: {type: string}
                        url: {type: string}
                      type: object
                    type: array
                  notes: {type: string}
                  owners:
                    items:
                      properties:
                        email: {type: string}
                        name: {type: string}
                        url: {type: string}
                      type: object
                    type: array
                  type: {type: string}
                  version: {type: string}
                type: object
              info:
                items:
                  properties:
                    name: {type: string}
                    type: {type: string}
                    value: {type: string}
                    valueFrom:
                      properties:
                        configMapKeyRef:
                          properties:
                            apiVersion: {type: string}
                            fieldPath: {type: string}
                            key: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            resourceVersion: {type: string}
                            uid: {type: string}
                          type: object
                        ingressRef:
                          properties:
                            apiVersion: {type: string}
                            fieldPath: {type: string}
                            host: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            path: {type: string}
                            protocol: {type: string}
                            resourceVersion: {type: string}
                            uid: {type: string}
                          type: object
                        secretKeyRef:
                          properties:
                            apiVersion: {type: string}
                            fieldPath: {type: string}
                            key: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            resourceVersion: {type: string}
                            uid: {type: string}
                          type: object
                        serviceRef:
                          properties:
                            apiVersion: {type: string}
                            fieldPath: {type: string}
                            kind: {type: string}
                            name: {type: string}
                            namespace: {type: string}
                            path: {type: string}
                            port: {format: int32, type: integer}
                            protocol: {type: string}
                            resourceVersion: {type: string}
                            uid: {type: string}
                          type: object
                        type: {type: string}
                      type: object
                  type: object
                type: array
              selector:
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key: {type: string}
                        operator: {type: string}
                        values:
                          items: {type: string}
                          type: array
                      required: [key, operator]
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties: {type: string}
                    type: object
                type: object
            type: object
          status:
            properties:
              components:
                items:
                  properties:
                    group: {type: string}
                    kind: {type: string}
                    link: {type: string}
                    name: {type: string}
                    status: {type: string}
                  type: object
                type: array
              componentsReady: {type: string}
              conditions:
                items:
                  properties:
                    lastTransitionTime: {format: date-time, type: string}
                    lastUpdateTime: {format: date-time, type: string}
                    message: {type: string}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
                  required: [status, type]
                  type: object
                type: array
              observedGeneration: {format: int64, type: integer}
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appwrappers.workload.codeflare.dev}
spec:
  group: workload.codeflare.dev
  names:
    kind: AppWrapper
    listKind: AppWrapperList
    plural: appwrappers
    shortNames: [aw]
    singular: appwrapper
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: .status.phase, name: Status, type: string}
    - {jsonPath: '.status.conditions[?(@.type=="QuotaReserved")].status', name: Quota Reserved, type: string}
    - {jsonPath: '.status.conditions[?(@.type=="ResourcesDeployed")].status', name: Resources Deployed,
      type: string}
    - {jsonPath: '.status.conditions[?(@.type=="Unhealthy")].status', name: Unhealthy, type: string}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1beta2
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            properties:
              components:
                items:
                  properties:
                    annotations:
                      additionalProperties: {type: string}
                      type: object
                    podSetInfos:
                      items:
                        properties:
                          annotations:
                            additionalProperties: {type: string}
                            type: object
                          labels:
                            additionalProperties: {type: string}
                            type: object
                          nodeSelector:
                            additionalProperties: {type: string}
                            type: object
                          schedulingGates:
                            items:
                              properties:
                                name: {type: string}
                              required: [name]
                              type: object
                            type: array
                          tolerations:
                            items:
                              properties:
                                effect: {type: string}
                                key: {type: string}
                                operator: {type: string}
                                tolerationSeconds: {format: int64, type: integer}
                                value: {type: string}
                              type: object
                            type: array
                        type: object
                      type: array
                    podSets:
                      items:
                        properties:
                          annotations:
                            additionalProperties: {type: string}
                            type: object
                          path: {type: string}
                          replicas: {format: int32, type: integer}
                        required: [path]
                        type: object
                      type: array
                    template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                  required: [template]
                  type: object
                minItems: 1
                type: array
              managedBy: {type: string}
              suspend: {type: boolean}
            required: [components]
            type: object
          status:
            properties:
              componentStatus:
                items:
                  properties:
                    apiVersion: {type: string}
                    conditions:
                      items:
                        properties:
                          lastTransitionTime: {format: date-time, type: string}
                          message: {type: string}
                          observedGeneration: {format: int64, type: integer}
                          reason: {type: string}
                          status: {type: string}
                          type: {type: string}
                        required: [type, status, reason, message, lastTransitionTime]
                        type: object
                      type: array
                      x-kubernetes-list-map-keys: [type]
                      x-kubernetes-list-type: map
                    kind: {type: string}
                    name: {type: string}
                    podSets:
                      items:
                        properties:
                          annotations:
                            additionalProperties: {type: string}
                            type: object
                          path: {type: string}
                          replicas: {format: int32, type: integer}
                        required: [path]
                        type: object
                      type: array
                  required: [name, kind, apiVersion, podSets]
                  type: object
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime: {format: date-time, type: string}
                    message: {type: string}
                    observedGeneration: {format: int64, type: integer}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
                  required: [type, status, reason, message, lastTransitionTime]
                  type: object
                type: array
                x-kubernetes-list-map-keys: [type]
                x-kubernetes-list-type: map
              phase: {type: string}
              resettingCount: {format: int32, type: integer}
            type: object
        required: [spec]
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: models.sedna.io}
spec:
  group: sedna.io
  names: {kind: Model, listKind: ModelList, plural: models, singular: model}
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: .spec.format, name: Format, type: string}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            properties:
              credentialName: {type: string}
              device_soc_versions:
                items: {type: string}
                type: array
              format: {type: string}
              url: {type: string}
            required: [url, format]
            type: object
          status:
            properties:
              metrics:
                items:
                  properties:
                    key: {type: string}
                    value: {type: string}
                  required: [key, value]
                  type: object
                type: array
              updateTime: {format: date-time, type: string}
            type: object
        required: [spec]
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: datasets.sedna.io}
spec:
  group: sedna.io
  names: {kind: Dataset, listKind: DatasetList, plural: datasets, singular: dataset}
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: .spec.nodeName, name: Node, type: string}
    - {jsonPath: .status.numberOfSamples, name: Samples, type: integer}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            properties:
              credentialName: {type: string}
              format: {type: string}
              nodeName: {type: string}
              url: {type: string}
            required: [url, format, nodeName]
            type: object
          status:
            properties:
              numberOfSamples: {type: integer}
              updateTime: {format: date-time, type: string}
            required: [numberOfSamples]
            type: object
        required: [spec]
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: federatedlearningjobs.sedna.io}
spec:
  group: sedna.io
  names:
    kind: FederatedLearningJob
    listKind: FederatedLearningJobList
    plural: federatedlearningjobs
    shortNames: [fl]
    singular: federatedlearningjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: .status.phase, name: Phase, type: string}
    - {jsonPath: .status.active, name: Active, type: integer}
    - {jsonPath: .status.failed, name: Failed, type: integer}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            properties:
              name: {maxLength: 51, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$', type: string}
            type: object
          spec:
            properties:
              aggregationWorker:
                properties:
                  model:
                    properties:
                      name: {minLength: 1, type: string}
                    required: [name]
                    type: object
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
                required: [model, template]
                type: object
              pretrainedModel:
                properties:
                  name: {type: string}
                type: object
              trainingWorkers:
                items:
                  properties:
                    dataset:
                      properties:
                        name: {minLength: 1, type: string}
                      required: [name]
                      type: object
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
                  required: [dataset, template]
                  type: object
                maxItems: 1000
                minItems: 1
                type: array
              transmitter:
                properties:
                  s3:
                    properties:
                      aggDataPath: {type: string}
                      credentialName: {type: string}
                    required: [aggDataPath]
                    type: object
                  ws: {type: object}
                type: object
            required: [aggregationWorker, trainingWorkers]
            type: object
          status:
            properties:
              active: {format: int32, type: integer}
              completionTime: {format: date-time, type: string}
              conditions:
                items:
                  properties:
                    lastHeartbeatTime: {format: date-time, type: string}
                    lastProbeTime: {format: date-time, type: string}
                    message: {type: string}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
                  required: [type, status]
                  type: object
                type: array
              failed: {format: int32, type: integer}
              phase: {type: string}
              startTime: {format: date-time, type: string}
              succeeded: {format: int32, type: integer}
            type: object
        required: [spec]
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: jointinferenceservices.sedna.io}
spec:
  group: sedna.io
  names:
    kind: JointInferenceService
    listKind: JointInferenceServiceList
    plural: jointinferenceservices
    shortNames: [ji]
    singular: jointinferenceservice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - {jsonPath: '.status.conditions[-1:].type', name: State, type: string}
    - {jsonPath: .status.active, name: Active, type: integer}
    - {jsonPath: .status.failed, name: Failed, type: integer}
    - {jsonPath: .metadata.creationTimestamp, name: Age, type: date}
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            properties:
              name: {maxLength: 53, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$', type: string}
            type: object
          spec:
            properties:
              cloudWorker:
                properties:
                  hpa:
                    properties:
                      behavior: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      maxReplicas: {format: int32, minimum: 1, type: integer}
                      metrics:
                        items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        type: array
                      minReplicas: {format: int32, type: integer}
                    required: [maxReplicas]
                    type: object
                  model:
                    properties:
                      name: {minLength: 1, type: string}
                    required: [name]
                    type: object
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
                required: [model, template]
                type: object
              edgeWorker:
                properties:
                  hardExampleMining:
                    properties:
                      name: {type: string}
                      parameters:
                        items:
                          properties:
                            key: {type: string}
                            value: {type: string}
                          required: [key, value]
                          type: object
                        type: array
                    required: [name]
                    type: object
                  hpa:
                    properties:
                      behavior: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      maxReplicas: {format: int32, minimum: 1, type: integer}
                      metrics:
                        items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        type: array
                      minReplicas: {format: int32, type: integer}
                    required: [maxReplicas]
                    type: object
                  model:
                    properties:
                      name: {minLength: 1, type: string}
                    required: [name]
                    type: object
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
                required: [model, hardExampleMining, template]
                type: object
            required: [edgeWorker, cloudWorker]
            type: object
          status:
            properties:
              active: {format: int32, type: integer}
              conditions:
                items:
                  properties:
                    lastHeartbeatTime: {format: date-time, type: string}
                    lastTransitionTime: {format: date-time, type: string}
                    message: {type: string}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
                  required: [type, status]
                  type: object
                type: array
              failed: {format: int32, type: integer}
              metrics:
                items:
                  properties:
                    key: {type: string}
                    value: {type: string}
                  required: [key, value]
                  type: object
                type: array
              startTime: {format: date-time, type: string}
            type: object
        required: [spec]
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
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
