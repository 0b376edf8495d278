# Written by `make generate`. Do not edit.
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
