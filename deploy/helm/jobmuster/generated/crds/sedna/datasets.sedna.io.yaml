# Written by `make generate`. Do not edit.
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
