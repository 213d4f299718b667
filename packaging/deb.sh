#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Usage: packaging/deb.sh VERSION STAGE DIRECTORY
# Packs what is installed in STAGE/debian/voxlime as a Debian package in DIRECTORY.
set -euo pipefail
umask 022

version=$1 stage=$2 directory=$3
tree=$stage/debian/voxlime
documentation=$tree/usr/share/doc/voxlime
# Debian requires an address. The reserved domain stands in until the packager sets one.
maintainer="${DEBFULLNAME:-Voxlime maintainers} <${DEBEMAIL:-maintainers@voxlime.invalid}>"
architecture=$(dpkg-architecture -q DEB_HOST_ARCH)
mapfile -t binaries < <(cd "$stage" && find debian/voxlime/usr/lib -type f \( -name '*.so*' -o -name voxlime \))

install -D -m 644 -t "$documentation" packaging/copyright
cp -r --no-preserve=mode docs "$documentation/"
gzip -9n <CHANGELOG.md >"$documentation/NEWS.gz"
gzip -9n >"$documentation/changelog.gz" <<END
voxlime ($version) unstable; urgency=medium

  * Release $version. NEWS.gz lists the changes.

 -- $maintainer  $(date --rfc-email --date "@${SOURCE_DATE_EPOCH:-$(stat -c %Y CHANGELOG.md)}")
END
gzip -9n "$tree/usr/share/man/man1/voxlime.1"
mkdir "$tree/DEBIAN"
touch "$stage/debian/control"
(cd "$stage" && strip --strip-unneeded --remove-section=.comment "${binaries[@]}")
# Resolves against the system's libraries first, since a GCC from outside Debian has a libstdc++ that no package owns.
library_directory=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
depends=$(cd "$stage" && dpkg-shlibdeps --warnings=0 -l"$library_directory" -O "${binaries[@]}")

soname=$(basename "$tree"/usr/lib/*/libvoxlime.so.*)
echo "libvoxlime ${soname##*.} voxlime (>= $version)" >"$tree/DEBIAN/shlibs"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
cat >"$tree/DEBIAN/control" <<END
Package: voxlime
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${depends#*=}
Provides: lv2-plugin
Section: sound
Priority: optional
Description: singing voice detector that explains its decisions
 LV2 plugins, a command and a C library that detect singing and speech in a
 mix, and explain each decision with SoundLIME. They also duck or gate audio by
 the voice, and tag music with genres, moods, tempo and key.
END
dpkg-deb --root-owner-group --build "$tree" "$directory/voxlime_${version}_$architecture.deb"
