image: {repository: docker.io/velero/velero, tag: v1.18.1}
backupsEnabled: true
snapshotsEnabled: true
configuration:
  backupStorageLocation: [{provider: "", bucket: ""}]
  volumeSnapshotLocation: [{provider: ""}]
