// Two thirds of the modules that cdktf loads, anew in each test file, are for zipping assets.
module.exports = () => {
  throw new Error("cdktf cannot zip assets under jest: see moduleNameMapper in jest.config.js");
};
