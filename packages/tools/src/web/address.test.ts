import { expect, test } from "vitest";
import { isOpenToAll, isPrivateName, isPublicAddress } from "./address.ts";

const PRIVATE =
  `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9 168.63.129.16
  169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 203.0.113.5
  224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:7f00:1 ::ffff:10.0.0.1 ::ffff:0:a00:1
  64:ff9b::a00:1 64:ff9b:1::b00:1 100::1 2001::1 2001:db8::1 2002:a00:1::1 fc00::1 fd00:ec2::254
  fe80::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 nonsense`.split(/\s+/);
const PUBLIC = `9.255.255.255 11.0.0.1 100.128.0.1 172.15.0.1 172.32.0.1 223.255.255.1 ::ffff:b00:1
  64:ff9b::b00:1 2600::1 2a00:1:2::3`.split(/\s+/);

test("only an address of the public internet is public, however it is wrapped", () => {
  expect(PRIVATE.filter(isPublicAddress)).toEqual([]);
  expect(PUBLIC.filter(isPublicAddress)).toEqual(PUBLIC);
  expect(PRIVATE.filter((address) => isOpenToAll(address, 443, []))).toEqual([]);
});

test.for([
  ["2a00:1:2::1", 443, false],
  ["2a00:1:3::1", 8080, true],
  ["11.0.0.7", 9200, false],
  ["::ffff:b00:1", 9200, false],
  ["11.0.0.7", 443, true],
  ["11.0.1.7", 9200, true],
])("on the machine's own networks, %s at port %i is open: %s", ([address, port, isOpen]) => {
  const attached = ["2a00:1:2::7/64", "11.0.0.7/24", null].map((cidr) => ({
    cidr,
    internal: false,
  }));
  expect(isOpenToAll(address, port, attached)).toBe(isOpen);
});

test("a name that no public resolver serves is private, also with a final dot", () => {
  const names = ["localhost", "localhost.", "wiki", "a.localhost", "nas.local.", "db.internal"];
  expect([...names, "local.example", "shop.example."].filter(isPrivateName)).toEqual(names);
});
