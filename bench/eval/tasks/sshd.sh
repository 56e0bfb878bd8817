#!/bin/sh
# Makes "server" a host of the task's own: a real sshd on a pipe, which listens nowhere.
ssh-keygen -q -t ed25519 -N '' -f "$OUT/host_key"
ssh-keygen -q -t ed25519 -N '' -f "$OUT/user_key"
[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
printf 'server %s\n' "$(cat "$OUT/host_key.pub")" >"$OUT/known_hosts"
cat >"$OUT/sshd_config" <<END
HostKey $OUT/host_key
AuthorizedKeysFile $OUT/user_key.pub
StrictModes no
UsePAM no
Subsystem sftp internal-sftp
END
cat >"$OUT/ssh_config" <<END
Host server
  ProxyCommand /usr/sbin/sshd -i -E $OUT/sshd.log -f $OUT/sshd_config
  IdentityFile $OUT/user_key
  IdentitiesOnly yes
  UserKnownHostsFile $OUT/known_hosts
END
