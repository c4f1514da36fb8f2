# Small, open to any address, and without the batch pool.
metadata: {name: shop-dev}
spec:
  tags: {stage: dev}
  controlPlane: {authorizedRanges: []}
  nodePools:
    - {name: web, vmSize: Standard_D2ds_v5}
    - {name: batch, $patch: delete}
