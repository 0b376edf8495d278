# Two trainers each see half of a noisy line, y = 3x - 1, and fit it together by federated
# averaging. Only weights leave a trainer. Needs nothing but Python, and makes up its own data.
#
# A trainer keeps no state, so its pod can be deleted at any round: the aggregator waits for the
# rebuilt one, which has the same WORKER_NAME.
apiVersion: sedna.io/v1alpha1
kind: Model
metadata:
  name: line
spec: {url: "memory://line", format: json}
---
apiVersion: sedna.io/v1alpha1
kind: Dataset
metadata:
  name: left
spec: {url: "synthetic://line?low=-2&high=0&samples=200", format: txt, nodeName: b1-r1-h1}
---
apiVersion: sedna.io/v1alpha1
kind: Dataset
metadata:
  name: right
spec: {url: "synthetic://line?low=0&high=2&samples=300", format: txt, nodeName: b2-r1-h1}
---
apiVersion: sedna.io/v1alpha1
kind: FederatedLearningJob
metadata:
  name: averaging
spec:
  aggregationWorker:
    model: {name: line}
    template:
      spec:
        terminationGracePeriodSeconds: 1
        containers:
          - name: aggregator
            image: python:3.13-slim
            env:
              - {name: ROUNDS, value: "20"}
              - name: POD_IP
                valueFrom: {fieldRef: {fieldPath: status.podIP}}
            command:
              - python
              - -uc
              - |
                import json, os
                from http.server import BaseHTTPRequestHandler, HTTPServer

                rounds, trainers = int(os.environ["ROUNDS"]), int(os.environ["PARTICIPANTS_COUNT"])
                model = {"round": 0, "weights": [0.0, 0.0], "done": False}
                updates, dismissed = {}, set()

                def average():
                    total = sum(u["samples"] for u in updates.values())
                    def mean(value):
                        return sum(value(u) * u["samples"] for u in updates.values()) / total
                    slope, offset = mean(lambda u: u["weights"][0]), mean(lambda u: u["weights"][1])
                    number = model["round"] + 1
                    model.update(round=number, weights=[slope, offset], done=number == rounds)
                    loss = mean(lambda u: u["loss"])
                    print(f"round {number}: loss {loss:.4f} slope {slope:.3f} offset {offset:.3f}")
                    updates.clear()

                class Handler(BaseHTTPRequestHandler):
                    def do_POST(self):
                        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                        if sent.get("round") == model["round"]:
                            updates[sent["worker"]] = sent
                        if len(updates) == trainers:
                            average()
                        self.send_response(200)
                        self.end_headers()
                        self.wfile.write(json.dumps(model).encode())
                        if model["done"]:
                            dismissed.add(sent["worker"])

                    def log_message(self, *args):
                        pass

                address = os.environ["POD_IP"], int(os.environ["AGG_BIND_PORT"])
                with HTTPServer(address, Handler) as server:
                    while len(dismissed) < trainers:
                        server.handle_request()
  trainingWorkers:
    - dataset: {name: left}
      template: &trainer
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: trainer
              image: python:3.13-slim
              command:
                - python
                - -uc
                - |
                  import json, os, random, time
                  from urllib.parse import parse_qsl, urlsplit
                  from urllib.request import urlopen

                  site = dict(parse_qsl(urlsplit(os.environ["TRAIN_DATASET_URL"]).query))
                  random.seed(os.environ["DATASET_NAME"])
                  low, high, count = float(site["low"]), float(site["high"]), int(site["samples"])
                  xs = [random.uniform(low, high) for _ in range(count)]
                  data = [(x, 3 * x - 1 + random.gauss(0, 0.1)) for x in xs]

                  def train(slope, offset):
                      loss = sum((slope * x + offset - y) ** 2 for x, y in data) / count
                      for _ in range(5):
                          errors = [(slope * x + offset - y, x) for x, y in data]
                          slope -= 0.2 * sum(error * x for error, x in errors) / count
                          offset -= 0.2 * sum(error for error, _ in errors) / count
                      return {"weights": [slope, offset], "loss": loss, "samples": count}

                  url = f"http://{os.environ['AGG_IP']}:{os.environ['AGG_PORT']}/"
                  update = {"worker": os.environ["WORKER_NAME"]}
                  while True:
                      time.sleep(0.2)
                      try:
                          model = json.load(urlopen(url, json.dumps(update).encode(), timeout=10))
                      except OSError:
                          continue  # The aggregator is not there yet.
                      if model["done"]:
                          break
                      if model["round"] != update.get("round"):
                          update.update(train(*model["weights"]), round=model["round"])
                          print(f"round {model['round'] + 1}: local loss {update['loss']:.4f}")
    - dataset: {name: right}
      template: *trainer
