# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Prints as many of a log's last lines as Azure keeps of a script's output: in gzip, encrypted, and in base64.
#   LOG  bootstrap, cloud-init, or a unit of systemd
#   KEY  in hex, for this one use. Anyone who may read the machine in Azure can see the output
case $LOG in
  bootstrap) tail -n 2000 "$log" ;;
  cloud-init) tail -n 2000 /var/log/cloud-init-output.log ;;
  *) journalctl --unit "$LOG" --lines 2000 --output cat --no-pager --quiet ;;
esac | cut -c -500 >"$private/lines"
for ((lines = 2000; ; lines = lines * 9 / 10)); do
  tail -n "$lines" "$private/lines" | gzip --best --no-name >"$private/packed"
  (($(wc -c <"$private/packed") > 2900)) || break
done
openssl enc -aes-256-ctr -K "$KEY" -iv 00000000000000000000000000000000 -in "$private/packed" | base64 --wrap 0 >&3
