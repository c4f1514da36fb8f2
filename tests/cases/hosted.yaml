metadata: {name: hub}
spec:
  location: eastus2
  network: {vnet: {name: net}, subnets: [{name: hub, cidr: 10.224.0.0/16}]}
  nodePools: [{name: system, vmSize: Standard_D4s_v5}]
---
metadata: {name: one}
spec:
  location: eastus2
  controlPlane: {private: true, hosted: {managementCluster: hub, dnsLabel: one}}
  network: {subnets: [{name: one, cidr: 10.225.0.0/16}]}
  nodePools: [{name: work, vmSize: Standard_D4s_v5}]
---
metadata: {name: two}
spec:
  location: eastus2
  controlPlane: {private: true, hosted: {managementCluster: hub}}
  network: {subnets: [{name: two, cidr: 10.226.0.0/16}]}
  nodePools: [{name: work, vmSize: Standard_D4s_v5}]
---
the file as it is: {}
a management cluster outside the file:
  with: {controlPlane.hosted.managementCluster: other, network.subnets: [{name: a, cidr: 192.168.0.0/24}]}
pods that use the tenant's identity: {with: {last.podsUseIdentity: true}, finds: tenant-identity at last.podsUseIdentity}
the default with Steward: {with: {mirrors.packages: "https://mirror.example"}, finds: mirror-version at mirrors.packages, says: "1.35"}
capitals in a tenant's name: {with: {metadata.name: Two}, finds: cluster-name at metadata.name}
another cluster's name: {with: {metadata.name: one}, finds: duplicate-name at metadata.name}
Steward's last minor: {with: {kubernetesVersion: 1.35.9}}
past Steward's last minor: {with: {kubernetesVersion: 1.36.1}, finds: operator-version at kubernetesVersion, says: 1.35}
Kamaji's last minor: {with: {kubernetesVersion: 1.36.1, controlPlane.hosted.operator: Kamaji}}
a tenant as management cluster:
  {with: {controlPlane.hosted.managementCluster: one}, finds: management-cluster at controlPlane.hosted.managementCluster}
another region than the management cluster's: {with: {location: westeurope}, finds: management-cluster at location}
the management cluster's group: {with: {resourceGroup: hub}, finds: tenant-group at resourceGroup}
a dot in the DNS label: {with: {controlPlane.hosted.dnsLabel: a.b}, finds: dns-label at controlPlane.hosted.dnsLabel}
another tenant's DNS label: {with: {controlPlane.hosted.dnsLabel: one}, finds: shared-name at controlPlane.hosted.dnsLabel}
one port for two servers: {with: {controlPlane.hosted.port: 8132}, finds: hosted-ports at controlPlane.hosted.port}
the cloud provider flag:
  with: {controlPlane.hosted.extraArgs.apiServer: [--v=2, --cloud-provider=external]}
  finds: api-server-flag at controlPlane.hosted.extraArgs.apiServer[1]
a limit below its request:
  with: {controlPlane.hosted.resources.apiServer: {requests: {memory: 1Gi}, limits: {memory: 1G}}}
  finds: resource-limit at controlPlane.hosted.resources.apiServer.limits.memory
konnectivity's limit below its request:
  with: {controlPlane.hosted.resources.konnectivity: {requests: {cpu: 100m}, limits: {cpu: 50m}}}
  finds: resource-limit at controlPlane.hosted.resources.konnectivity.limits.cpu

a subnet on another tenant's:
  {with: {network.subnets: [{name: two, cidr: 10.225.7.0/24}]}, finds: "subnet-overlap at network.subnets[0].cidr", says: cluster one}
a subnet outside the management VNet:
  {with: {network.subnets: [{name: two, cidr: 10.1.0.0/16}]}, finds: "subnet-outside-vnet at network.subnets[0].cidr"}
pods on the management subnet: {with: {network.podCidr: 10.224.0.0/16}, finds: pod-range-overlap at network.podCidr, says: hub}
a second maker of one VNet:
  {with: {controlPlane: ~, resourceGroup: hub, network: {vnet: {name: net}}}, finds: shared-name at network.vnet.name}
a guest in another cluster's VNet:
  with: {controlPlane: ~, network.vnet: {name: net, existing: true, resourceGroup: hub}}

a new VNet for a tenant: {with: {network.vnet: {name: own}}, finds: wrong-control-plane at network.vnet}
no subnet: {with: {network: ~}}
another tenant's group: {with: {resourceGroup: one}, finds: tenant-group at resourceGroup, says: one}
the group of a management cluster outside the file:
  {with: {controlPlane.hosted.managementCluster: other, resourceGroup: other}, finds: tenant-group at resourceGroup}
the management cluster's subnet: {with: {network.subnets: [{name: hub}]}, finds: "tenant-group at network.subnets[0].name"}
the name of another tenant's subnet:
  {with: {network.subnets: [{name: one, cidr: 10.226.0.0/16}]}, finds: "shared-name at network.subnets[0].name"}
capitals in the namespace: {with: {controlPlane.hosted.namespace: Two}, finds: tenant-namespace at controlPlane.hosted.namespace}
a misspelt admission plugin:
  with: {controlPlane.hosted.admissionPlugins: [AlwaysPullImage]}
  finds: admission-plugin at controlPlane.hosted.admissionPlugins[0]
admission plugins by a flag:
  with: {controlPlane.hosted.extraArgs.apiServer: [--enable-admission-plugins=PodSecurity]}
  finds: api-server-flag at controlPlane.hosted.extraArgs.apiServer[0]
a value apart from its flag:
  {with: {controlPlane.hosted.extraArgs.scheduler: [--v, four]}, finds: "extra-argument at controlPlane.hosted.extraArgs.scheduler[1]"}
a label that would hide the pods:
  with: {controlPlane.hosted.labels: {steward.butlerlabs.dev/name: x}}
  finds: reserved-label at controlPlane.hosted.labels.steward.butlerlabs.dev/name
only tainted workers:
  {with: {nodePools: [{name: work, vmSize: Standard_D4s_v5, taints: ["a=b:NoSchedule"]}]}, finds: tenant-workers at nodePools}
