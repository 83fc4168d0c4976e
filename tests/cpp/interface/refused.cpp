// Mistakes with namespace fr that must give one short error. Each BAD_ macro switches one on.
#include <freyr.h>

#ifdef BAD_OPTIONAL /* wrap any other member in FR_OMITTED */
#include <optional>
struct Aim {
    std::optional<fr::entity> target;
};
FR_MEMBERS(Aim, target);
#endif

#ifdef BAD_WIDE /* numbers of up to 64 bits */
#include <vector>
struct Totals {
    std::vector<long double> sums;
};
FR_MEMBERS(Totals, sums);
#endif

struct Position {
    float x, y;
};
struct Speed {
    float x;
};
struct Frozen {};

struct Unique {
    Unique() = default;
    Unique(Unique &&other) noexcept;
};

struct Pinned {
    Pinned() = default;
    Pinned(Pinned &&) = delete;
};

struct Sprite {
    int frame;
    void *texture;
};
#ifdef BAD_MEMBER /* wrap any other member in FR_OMITTED */
FR_MEMBERS(Sprite, frame, texture);
#endif

void mistakes(fr::world &world, fr::view<const Position> view, Unique &unique) {
    world.create(static_cast<Unique &&>(unique), view.column<const Position>()[0]);
#ifdef BAD_BY_VALUE /* take a component as T & to write it */
    world.system("move", [](Position position) { position.x++; });
#endif
#ifdef BAD_FLOAT /* take fr::dt for the time step */
    world.system("move", [](Position &, float) {});
#endif
#ifdef BAD_HANDLE /* fr::entity for the handle */
    world.system("move", [](fr_entity, Position &) {});
#endif
#ifdef BAD_NUMBER_REFERENCE /* take fr::dt for the time step */
    world.system("move", [](Position &, const float &) {});
#endif
#ifdef BAD_NUMBER_TERM /* fr::entity for the handle */
    (void)world.query<fr_entity, Position>();
#endif
#ifdef BAD_LOOP /* name each term of the loop */
    for (Position &position : world.query<Position, Speed>()) {
        position.x++;
    }
#endif
#ifdef BAD_GENERIC /* whose parameters have types */
    world.each([](auto &position) { position.x++; });
#endif
#ifdef BAD_TWICE /* a component is named twice */
    world.each([](Position &, const Position *) {});
#endif
#ifdef BAD_NOTHING_REQUIRED /* must require a component */
    world.each([](fr::entity, Position *) {});
#endif
#ifdef BAD_RACE /* cannot both write a type and look it up */
    world.system("chase", [](Position &, fr::lookup<Position>) {});
#endif
#ifdef BAD_MUTABLE /* cannot be mutable */
    world.each_async([count = 0](Position &) mutable { count++; });
#endif
#ifdef BAD_REGISTRY /* a pass cannot take fr::registry */
    world.system("peek", [](Position &, fr::registry) {});
#endif
#ifdef BAD_WORLD /* or capture the world */
    world.each([](Position &, fr::world &) {});
#endif
#ifdef BAD_COLUMN /* does not declare this component */
    (void)view.column<const Speed>();
#endif
#ifdef BAD_WRITE /* only reads this component */
    (void)view.column<Position>();
#endif
#ifdef BAD_LOOKUP /* does not declare this fr::lookup */
    (void)view.lookup<Speed>();
#endif
#ifdef BAD_RESOURCE /* does not declare this fr::resource */
    (void)view.resource<const Speed>();
#endif
#ifdef BAD_OBSERVER /* takes const components */
    world.on_add([](Position &) {}).keep();
#endif
#ifdef BAD_LISTENER /* takes one const T & */
    world.listen([](const Position &, const Speed &) {}).keep();
#endif
#ifdef BAD_TAG /* a tag has no value */
    (void)world.get<Frozen>({});
#endif
#ifdef BAD_COPY /* cannot be copied */
    world.create(unique);
#endif
#ifdef BAD_SPAWN /* a spawn copies its values */
    world.spawn(2, Unique());
#endif
#ifdef BAD_IMMOVABLE /* must be movable */
    world.create(Pinned());
#endif
#ifdef BAD_POINTER /* put it in a struct */
    world.create(&unique);
#endif
}
