// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/metadata/taglib_shim.h"

// TagLib's headers include <iostream> but use only <ostream>. With GCC 13 or later, <iostream> alone would make the
// command require a newer libstdc++ than Debian 12 has, so its include guard is set here.
#include <ostream>
#define _GLIBCXX_IOSTREAM 1 // NOLINT(bugprone-reserved-identifier)

#include <aifffile.h>
#include <asftag.h>
#include <cerrno>
#include <cstdio>
#include <fileref.h>
#include <id3v2header.h>
#include <id3v2tag.h>
#include <mp4tag.h>
#include <mpegfile.h>
#include <new>
#include <sys/param.h>
#include <textidentificationframe.h>
#include <tiostream.h>
#include <tpropertymap.h>
#include <unistd.h>
#include <wavfile.h>

using namespace TagLib;

namespace
{

/// Replaces TagLib's FileStream, which ignores write errors such as a full disk.
class CheckedStream final : public IOStream
{
  public:
    CheckedStream(int descriptor, const char *path) : descriptor(descriptor), path(path)
    {
    }

    int error = 0; ///< The errno value of the first failure.

    FileName name() const override
    {
        return path;
    }
    bool readOnly() const override
    {
        return false;
    }
    bool isOpen() const override
    {
        return true;
    }
    long tell() const override
    {
        return position;
    }
    long length() override
    {
        return check_result(lseek(descriptor, 0, SEEK_END));
    }
    void truncate(long size) override
    {
        check_result(ftruncate(descriptor, size));
    }

    void seek(long offset, Position origin) override
    {
        const long target = offset + (origin == Current ? position : origin == End ? length() : 0);
        position = target < 0 ? position : target;
    }

    ByteVector readBlock(unsigned long size) override
    {
        const unsigned long remaining = length() > position ? length() - position : 0;
        ByteVector data(static_cast<unsigned>(MIN(size, remaining)));
        data.resize(check_result(pread(descriptor, data.data(), data.size(), position)));
        position += data.size();
        return data;
    }

    void writeBlock(const ByteVector &data) override
    {
        for (long done = 0; done < data.size() && !error;)
            done += check_result(pwrite(descriptor, data.data() + done, data.size() - done, position + done));
        position += data.size();
    }

    void insert(const ByteVector &data, unsigned long start, unsigned long replaced_size) override
    {
        move_tail(start + replaced_size, start + data.size());
        position = start;
        writeBlock(data);
    }

    void removeBlock(unsigned long start, unsigned long size) override
    {
        move_tail(start + size, start);
    }

  private:
    const int descriptor;
    const char *const path;
    long position = 0;

    long check_result(long result)
    {
        error = result < 0 && !error ? errno : error;
        return MAX(result, 0);
    }

    /// Moves the bytes from offset `source` to the end of the file to offset `target`.
    void move_tail(long source, long target)
    {
        constexpr long block_size = 1 << 20;
        if (source == target)
            return;
        const long size = length() > source ? length() - source : 0;
        for (long done = 0; done < size && !error; done += block_size) {
            const long count = MIN(block_size, size - done);
            const long offset = target > source ? size - done - count : done;
            position = source + offset;
            const ByteVector block = readBlock(count);
            position = target + offset;
            writeBlock(block);
        }
        truncate(target + size);
    }
};

ID3v2::Tag *get_id3_tag(File *file)
{
    Tag *const generic_tag = file->tag();
    if (auto *mpeg = dynamic_cast<MPEG::File *>(file))
        return mpeg->ID3v2Tag(true);
    if (auto *wav = dynamic_cast<RIFF::WAV::File *>(file))
        return wav->ID3v2Tag();
    return dynamic_cast<ID3v2::Tag *>(generic_tag);
}

/// An existing ID3v2.3 tag keeps its version, since some players cannot read 2.4.
ID3v2::Version get_id3_version(const ID3v2::Tag *tag)
{
    return tag && tag->header()->majorVersion() < 4 ? ID3v2::v3 : ID3v2::v4;
}

String read_field(File *file, const MetadataNames &names)
{
    // A genre may also be in a secondary tag, such as ID3v1.
    if (String(names.name) == "GENRE" && !file->tag()->genre().isEmpty())
        return file->tag()->genre();
    if (const auto *mp4 = dynamic_cast<MP4::Tag *>(file->tag())) {
        const MP4::Item item = mp4->item(names.mp4_atom);
        const bool is_integer = item.isValid() && String(names.mp4_atom) == "tmpo";
        return is_integer ? String::number(item.toInt()) : item.toStringList().toString();
    }
    if (const auto *asf = dynamic_cast<ASF::Tag *>(file->tag())) {
        const ASF::AttributeList values = asf->attribute(names.asf_attribute);
        if (values.isEmpty())
            return {};
        return values[0].type() == ASF::Attribute::UnicodeType ? values[0].toString() : "(not text)";
    }
    return file->properties()[names.name].toString();
}

void write_id3_field(ID3v2::Tag *tag, const MetadataNames &names, const String &value)
{
    while (auto *frame = ID3v2::UserTextIdentificationFrame::find(tag, names.name))
        tag->removeFrame(frame);
    if (names.id3_frame)
        tag->removeFrames(names.id3_frame);
    // ID3v2.3 has no mood frame.
    if (!names.id3_frame || (String(names.id3_frame) == "TMOO" && get_id3_version(tag) == ID3v2::v3)) {
        tag->addFrame(new ID3v2::UserTextIdentificationFrame(names.name, StringList(value)));
        return;
    }
    auto *frame = new ID3v2::TextIdentificationFrame(names.id3_frame, String::UTF8);
    frame->setText(value);
    tag->addFrame(frame);
}

/// Uses each format's own interface where TagLib's generic one would rewrite or drop other fields.
bool write_field(File *file, const MetadataNames &names, const String &value)
{
    if (ID3v2::Tag *id3 = get_id3_tag(file)) {
        write_id3_field(id3, names, value);
    } else if (auto *mp4 = dynamic_cast<MP4::Tag *>(file->tag())) {
        const bool is_integer = String(names.mp4_atom) == "tmpo";
        mp4->setItem(names.mp4_atom, is_integer ? MP4::Item(value.toInt()) : MP4::Item(StringList(value)));
    } else if (auto *asf = dynamic_cast<ASF::Tag *>(file->tag())) {
        asf->setAttribute(names.asf_attribute, ASF::Attribute(value));
    } else {
        PropertyMap properties = file->properties();
        properties.replace(names.name, value);
        return !file->setProperties(properties).contains(names.name);
    }
    return true;
}

/// Keeps secondary tags. Their basic fields are copied to the ID3v2 tag, which hides them from most players.
bool save_file(File *file, bool is_genre_written)
{
    ID3v2::Tag *id3 = get_id3_tag(file);
    if (id3)
        Tag::duplicate(file->tag(), id3, false);
    if (auto *mpeg = dynamic_cast<MPEG::File *>(file))
        return mpeg->save(MPEG::File::ID3v2, File::StripNone, get_id3_version(id3), File::DoNotDuplicate);
    if (auto *wav = dynamic_cast<RIFF::WAV::File *>(file)) {
        // Some players ignore the ID3v2 tag of a file that has an INFO chunk.
        const bool updates_info = wav->hasInfoTag() && is_genre_written;
        if (updates_info)
            wav->InfoTag()->setGenre(id3->genre());
        const auto tag_types = updates_info ? RIFF::WAV::File::AllTags : RIFF::WAV::File::ID3v2;
        return wav->save(tag_types, File::StripNone, get_id3_version(id3));
    }
    if (auto *aiff = dynamic_cast<RIFF::AIFF::File *>(file))
        return aiff->save(get_id3_version(id3));
    return file->save();
}

/// TagLib accepts any file named .mp3 as MPEG, and would put an ID3v2 tag before another container's signature.
bool is_misnamed_mpeg(File *file)
{
    if (!dynamic_cast<MPEG::File *>(file))
        return false;
    file->seek(0);
    const ByteVector head = file->readBlock(8);
    for (const char *signature : {"fLaC", "OggS", "RIFF", "FORM", "\x1A\x45\xDF\xA3", "\x30\x26\xB2\x75"})
        if (head.startsWith(signature))
            return true;
    return head.containsAt("ftyp", 4);
}

int access_file(int descriptor, const char *path, auto operation)
try {
    CheckedStream stream(descriptor, path);
    const FileRef reference(&stream, false);
    const bool succeeded =
        !reference.isNull() && reference.tag() && !is_misnamed_mpeg(reference.file()) && operation(reference.file());
    return stream.error ? stream.error : succeeded ? 0 : ENOTSUP;
} catch (const std::bad_alloc &) {
    return ENOMEM;
}

} // namespace

int taglib_read_fields(int descriptor, const char *path, MetadataField *fields, size_t field_count)
{
    return access_file(descriptor, path, [&](File *file) {
        for (MetadataField *field = fields; field < fields + field_count; ++field)
            (void)snprintf(field->value, sizeof field->value, "%s", read_field(file, *field->names).toCString(true));
        return true;
    });
}

int taglib_write_fields(int descriptor, const char *path, const MetadataField *fields, size_t field_count)
{
    return access_file(descriptor, path, [&](File *file) {
        bool is_genre_written = false;
        for (const MetadataField *field = fields; field < fields + field_count; ++field) {
            if (!write_field(file, *field->names, String(field->value, String::UTF8)))
                return false;
            is_genre_written |= String(field->names->name) == "GENRE";
        }
        return save_file(file, is_genre_written);
    });
}
