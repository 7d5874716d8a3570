-- From a feed's rows to its tables. Each row gets a verdict: `dropped` is the reason to leave it out, or null.

create table owner_of_file as
select row, arg_min(listing_id, preference) as listing_id
from (
    select row, unnest(ids) as listing_id, generate_subscripts(ids, 1) as preference
    from (select row, list_prepend(listing_id, other_ids) as ids from photo_rows where other_ids is not null)
)
semi join listing_rows using (listing_id)
group by row;

insert into listing_rows by name
select min(row) as row, listing_id from photo_rows where not getvariable('has_listings') group by listing_id;

create table listing_verdicts as
select
    row, listing_id, modified,
    row_number() over (partition by listing_id order by modified desc nulls last, row) = 1 as counts,
    case
        when not counts then 'repeated listing id'
        when list_contains(getvariable('off_market'), replace(status, '_', '')) then 'listing with status ' || status
    end as dropped
from listing_rows;

create table photo_verdicts as
select
    photo.row, listing.listing_id, photo.position, photo.sort_name,
    case
        when listing.row is null then 'photo without a listing'
        when listing.dropped is not null then 'photo of an off-market listing'
        when photo.modified < listing.modified then 'photo of an older row of its listing'
        when row_number() over (
            partition by listing.listing_id, md5_number(photo.source)
            order by photo.modified desc nulls last, photo.row
        ) > 1 then 'repeated photo'
    end as dropped
from photo_rows as photo
left join owner_of_file as owner using (row)
left join (from listing_verdicts where counts) as listing
    on listing.listing_id = coalesce(owner.listing_id, photo.listing_id);

create table photo_places as
select row, listing_id, row_number() over (partition by listing_id order by position nulls last, sort_name, row) as place
from photo_verdicts
where dropped is null;

create view listings as
select getvariable('feed') as feed, listing_id, status, title, description, location, price, bedrooms, bathrooms, extra
from listing_rows
semi join (from listing_verdicts where dropped is null) using (row);

create view photo_refs as
select
    getvariable('feed') as feed, placed.listing_id, source, place::integer as position, caption, room_tag, uri,
    coalesce(photo.stamp, object.stamp, '') as stamp,
    case
        when place > getvariable('max_photos')
            then format('past the first {} photos of its listing (feeds.max_photos_per_listing)', getvariable('max_photos'))
        when photo.stamp is null and object.stamp is null then getvariable('missing')
        else error
    end as refusal
from photo_rows as photo
join photo_places as placed using (row)
left join (select distinct uri, stamp from s3_objects) as object using (uri);

-- Whoever typed the labels may have spelt a path another way than the feed does.
create macro spelling(source) as nfc_normalize(regexp_replace(replace(source, '\', '/'), '^\./', ''));

create table golden_verdicts as
select
    golden.row, coalesce(photo.source, golden.source) as source, task, label, present,
    case
        when photo.source is null then 'golden label that names no photo'
        when min(present) over judgement <> max(present) over judgement then 'golden label that another contradicts'
        when golden.row > min(golden.row) over judgement then 'repeated golden label'
    end as dropped
from golden_rows as golden
left join (
    select spelling(source) as spelt, min(source) as source
    from photo_rows semi join photo_places using (row)
    where spelling(source) in (select spelling(source) from golden_rows)
    group by spelt
) as photo on photo.spelt = spelling(golden.source)
window judgement as (partition by photo.source, task, label);

create view golden_labels as
select getvariable('feed') as feed, source, task, label, present, false as reviewed
from golden_verdicts where dropped is null;

create view rows_in as
select (select count(*) from listing_rows) + (select count(*) from photo_rows) + (select count(*) from golden_rows);

create view dropped as
select dropped as reason, left(arg_min(example, row), 120), count(*)
from (
    select dropped, row, listing_id as example from listing_verdicts
    union all
    select dropped, row, source || ' of listing ' || photo_rows.listing_id from photo_verdicts join photo_rows using (row)
    union all
    select dropped, row, source from golden_verdicts
)
where dropped is not null
group by reason
order by reason;
